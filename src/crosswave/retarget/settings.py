"""What the passes must know of a build."""

from dataclasses import dataclass

SWITCH_VARIABLE = "CROSSWAVE_RETARGET"

_EXACT, _APPROXIMATE = (f"-f{no}hip-fp32-correctly-rounded-divide-sqrt" for no in ("", "no-"))


@dataclass(frozen=True)
class Meaning:
    """What the command line said of a program that its NVVM IR does not.

    `float_flags` are clang's. `statics` are the static variables that a module offers by name.
    """

    native_warp: bool = False
    float_flags: tuple[str, ...] = ()
    statics: tuple[str, ...] = ()
    relocatable: bool = False

    @property
    def approximates(self) -> bool:
        return [f for f in self.float_flags if f in (_EXACT, _APPROXIMATE)][-1:] == [_APPROXIMATE]
