"""Which repair answers which of clang's errors. nvcc 12.9 accepts the code of each row."""

import re
from collections.abc import Callable, Iterator

from crosswave.porting.dialect import (
    expressions,
    launches,
    spaces,
    statements,
    templates,
    variables,
)
from crosswave.porting.dialect.sites import Change, Complaint

Repair = Callable[[Complaint], Iterator[Change]]

_FUNCTION = r"((?:__\w+__ ?)+?) function"
_NOTE = r"(?:.*\n)+?.*note: .*"

# A pattern sees an error with its notes.
_ROWS: tuple[tuple[str, Repair], ...] = (
    (r"missing 'typename' prior to dependent type", templates.add_typename),
    (r"template argument for template type parameter .* forget 'typename'", templates.add_typename),
    (r"use 'template' keyword to treat|missing 'template' keyword prior", templates.add_template),
    # Clang words that so once any `operator<` is declared, as it is for `half`.
    (
        r"reference to (?:overloaded function could not|non-static member function must)",
        templates.add_template,
    ),
    (r"'.*' following the 'template' keyword does not refer to a", templates.drop_template),
    (r"explicit qualification required to use member", templates.add_this),
    (rf"{_FUNCTION} '.*?' cannot overload {_FUNCTION}", spaces.join_declarations),
    (rf"out-of-line definition{_NOTE}declaration nearly matches", spaces.join_member_declarations),
    (rf"{_NOTE}target attributes do not match", spaces.match_template),
    (rf"no (?:matching|viable){_NOTE}not viable: call to __\w+__", spaces.widen_candidates),
    (
        r"reference to (__device__) function '.*' in (__host__(?: __device__)?) ",
        spaces.widen_callee,
    ),
    (r"reference to (__host__) function '.*' in (__device__|__global__) ", spaces.widen_callee),
    (r"reference to __host__ function '__cudaPushCallConfiguration'", launches.wrap_launch),
    (r"reference to __global__ function", launches.wrap_kernel),
    (r"no type named 'type' in .*\(lambda at ", spaces.show_lambda_to_host),
    (r"initialization is not supported for __shared__ variables", variables.skip_constructor),
    (r"__shared__ variable '\w+' cannot be 'extern'", variables.unsize_dynamic_memory),
    (r".* are not allowed on non-static local variables", variables.drop_memory_space),
    (rf"{_NOTE}read of non-constexpr variable", variables.make_constexpr),
    (r"variable-sized object may not be initialized", variables.fill_array),
    (r"an attribute list cannot appear here", statements.drop_attribute),
    (r"expected body of lambda expression", statements.put_attribute_first),
    (r"expected a for, while, or do-while loop|expected statement", statements.drop_unroll_before),
    (r"invalid value '.*'; must be positive", statements.drop_unroll),
    (r"invalid argument of type '.*'; expected an integer type", statements.drop_unroll),
    (r"(?:incompatible|duplicate) directives '#pragma (?:no)?unroll", statements.drop_unroll),
    (r"cannot jump from switch statement to this case label", statements.enclose_case),
    (
        r"(?:ordered )?comparison between pointer and (?:zero|integer)",
        expressions.compare_with_null,
    ),
    (r"cast from pointer to smaller type", expressions.truncate_pointer),
    (r"arithmetic on (?:a pointer|pointers) to void", expressions.count_in_bytes),
    (r".*'typeof'", expressions.respell_typeof),
    (rf"{_NOTE}non-constexpr function '(?:str|mem)", expressions.use_builtins),
)
REPAIRS = tuple((re.compile(rf".*?: error: (?:{pattern})"), repair) for pattern, repair in _ROWS)
