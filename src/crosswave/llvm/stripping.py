"""Makes IR tell no more of its source than PTX would."""

from crosswave.binary.scheduled import without_places
from crosswave.llvm.api import api, sized
from crosswave.llvm.module import Module, parse
from crosswave.llvm.values import REFUSED, Value, metadata_kind

# It inlines and simplifies. Whatever reads this IR optimises it in full, for its own processor.
_OPTIMISE = "thinlto-pre-link<O1>"
_TIDY = "function(sroa,early-cse,simplifycfg),globaldce"
# The emulator puts its own function in the place of this one.
_REPLACED = ("__assert_fail",)
# LLVM's own stripping leaves these: the names of the types that accesses have, and the place of
# inline assembly, which shifts with the length of the headers' paths.
_ATTACHED = ("tbaa", "tbaa.struct", "srcloc")


def stripped(bitcode: bytes, identity: str, *, lines: bool, is_whole: bool) -> bytes:
    return strip(parse(bitcode), identity, lines=lines, is_whole=is_whole)


def strip(
    module: Module, identity: str, *, lines: bool, is_whole: bool, inlines: bool = True
) -> bytes:
    """`identity` stands for the source's name. Unless it `is_whole`, others may use any name."""
    if not lines:
        api.StripModuleDebugInfo(module)  # First, as the optimiser is quicker without lines.
        assembly = without_places(sized(api.GetModuleInlineAsm, module))
        api.SetModuleInlineAsm2(module, assembly, len(assembly))
    if is_whole:
        _hide_all_but_exports(module)
    passes = _OPTIMISE if inlines else _TIDY
    module.run(f"{passes},{'strip-nondebug' if lines else 'strip'},strip-dead-prototypes")
    for function in module.functions if is_whole and not lines else ():
        if function.name.startswith(REFUSED):
            function.rename(REFUSED)
    api.SetSourceFileName(module, identity.encode(), len(identity))
    attached, scoped = list(map(metadata_kind, _ATTACHED)), set[int]()
    scopes = metadata_kind("alias.scope"), metadata_kind("noalias")
    for function in module.functions:
        for instruction in filter(api.HasMetadata, function.instructions()):
            for kind in attached:
                api.SetMetadata(instruction, kind, None)
            scoped.update(api.GetMetadata(instruction, kind) for kind in scopes)
    if declare := module.function("llvm.experimental.noalias.scope.decl"):
        scoped.update(call.operand(0) for call in declare.users)
    for scope in {scope for group in filter(None, scoped) for scope in Value(group).elements}:
        for node in (scope, scope.elements[1]):
            _unname(node)
    return module.bitcode


def _hide_all_but_exports(module: Module) -> None:
    for function in module.functions:
        if function.is_defined and not function.is_kernel and function.name not in _REPLACED:
            function.make_local()
    module.run("globaldce")
    for variable in module.variables:
        is_ours = variable.is_defined and not variable.name.startswith("llvm.")
        if is_ours and not (api.IsExternallyInitialized(variable) and variable.users):
            variable.make_local()


def _unname(scope: Value) -> None:
    """The scopes of an inlined function's __restrict__ parameters, and their domain, name it."""
    *others, last = scope.elements
    if api.IsAMDString(last):
        api.ReplaceMDNodeOperandWith(
            scope, len(others), api.MDStringInContext2(api.context, b"", 0)
        )
