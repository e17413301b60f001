"""Multi-word arithmetic: chains of PTX's carry instructions, and 128-bit integers."""

from tests.generated.expressions import Expressions
from tests.generated.rng import U32, U64, Int


def carry_chain(values: Expressions) -> tuple[str, list[str]]:
    """Statements, and the variables that hold their results.

    nvcc gets one `asm`, and the host the same steps on a CarryFlag. A chain either adds or
    subtracts, since what an addition makes of a borrow differs between the manual and GPUs.
    """
    rng, scope = values.rng, values.scope
    word = rng.pick(U32, U64)
    subtracts = rng.chance(0.3)
    results = [scope.temporary(word) for _ in range(rng.randint(2, 4))]
    inputs = [scope.temporary(word) for _ in range(rng.randint(2, 4))]
    names = results + inputs
    setup = "".join(f"{name} = {values.any_shape(word)};\n" for name in names)

    def operand() -> tuple[str, str]:
        """As PTX and as C++."""
        if rng.chance(0.3):
            value = rng.pick(0, rng.bit_pattern(word.bits))
            return f"{value:#x}", f"({word}){value:#x}ull"
        number = rng.randrange(len(names))
        return f"%{number}", names[number]

    instructions, steps = [], []
    for number, result in enumerate(results):
        carry_in, carry_out = number > 0, number < len(results) - 1
        (a, host_a), (b, host_b) = operand(), operand()
        type, half = Int(word.bits, rng.chance(0.3)), ""
        operation = host_operation = "sub" if subtracts else "add"
        if not subtracts and rng.chance(0.5):
            operation, half = "mad", rng.pick(".lo", ".hi")
            factor, host_factor = operand()
            product = f"(u128)({type}){host_a} * (u128)({type}){host_factor}"
            a, host_a = f"{a}, {factor}", f"({word})({product} >> {word.bits * (half == '.hi')})"
        opcode = f"{operation}{'c' * carry_in}{half}{'.cc' * carry_out}.{type}"
        instructions.append(f"{opcode} %{number}, {a}, {b};")
        flags = f"{carry_in:d}, {carry_out:d}"
        steps.append(f"{result} = flag.{host_operation}<{flags}>({host_a}, {host_b});")

    constraint = "l" if word == U64 else "r"
    operands = ", ".join(f'"+{constraint}"({name})' for name in names)
    device = f'asm("{" ".join(instructions)}" : {operands});'
    host = f"{{ CarryFlag flag; {' '.join(steps)} }}"
    return f"{setup}#ifdef __CUDACC__\n{device}\n#else\n{host}\n#endif", results


def wide_operation(values: Expressions) -> tuple[str, list[str]]:
    """As `carry_chain`, with the chains that the compiler makes of 128-bit integers."""
    rng, scope = values.rng, values.scope

    def operand() -> str:
        return rng.one_of(
            (2, lambda: f"joined({values.any_shape(U64)}, {values.any_shape(U64)})"),
            (2, lambda: f"(u128){values.any_shape(rng.integer_type())}"),
        )

    compared = rng.pick("u128", "s128")
    text = rng.one_of(
        (2, lambda: f"{operand()} {rng.choice('+-')} {operand()}"),
        (1, lambda: f"{operand()} {rng.choice('+-')} {operand()} {rng.choice('+-')} {operand()}"),
        (2, lambda: f"{operand()} * {operand()} + {operand()}"),
        (1, lambda: f"-{operand()}"),
        (1, lambda: f"({compared}){operand()} >> ({values.any_shape(U32)} & 127)"),
        (
            1,
            lambda: f"({compared}){operand()} {rng.pick('<', '>=', '==')} ({compared}){operand()}",
        ),
    )
    low, high = scope.temporary(U64), scope.temporary(U64)
    return f"{{ const u128 wide = {text}; {low} = wide; {high} = wide >> 64; }}", [low, high]
