"""Small images of every kind. Each has a kernel `which`, which stores a number for its target."""

from pathlib import Path

from tests.support.harness import NVCC, PROGRAMS, make, need_nvcc, run

FOLDER = PROGRAMS / "images"
ALONE = """sm_80 sm_90 sm_90a sm_100 compute_75 compute_90a compute_100 compute_100f
    compute_90@9.1 compute_90@10.0 compute_90@7.7 compute_91""".split()
TOGETHER = [
    "sm_75",
    "compute_120",
    "sm_75 compute_75",
    "sm_90 compute_75",
    "sm_90 compute_90",
    "sm_90 sm_90a",
    "sm_90a sm_90",
    "sm_90a compute_90",
    "sm_90 compute_90a",
    "compute_90 compute_90a",
    "compute_90a compute_90",
    "compute_75 compute_80 compute_100",
    "sm_80 sm_100f compute_100f",
    "compute_90@9.1",
    "compute_90@9.1 compute_80",
    "sm_90 compute_90@9.1",
]
MISTAKES = {
    "operands": ".entry other() { add.u32 nothing; }",
    "in_unused_function": ".visible .func other() { mov.u32 %undeclared, 1; }",
    "instruction_too_new": ".entry other() { .reg .b32 r; redux.sync.add.u32 r, 1, -1; }",
    "undefined_function": ".extern .func absent(); .entry other() { call absent; }",
}


def ptx(target: str, version: str = "9.0", rest: str = "") -> str:
    mark = int(target.rstrip("af")) * 10 + {"a": 1, "f": 2}.get(target[-1], 0)
    return f""".version {version}
.target sm_{target}
.address_size 64
.visible .entry which(.param .u64 out) {{
  .reg .u64 %p;
  ld.param.u64 %p, [out];
  st.u32 [%p], {mark};
}}
{rest}
"""


def written(name: str, text: str) -> Path:
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / name).write_text(text)
    return FOLDER / name


def lone(name: str, *flags: str) -> Path:
    """`sm_90a` is a cubin, `compute_90a` is PTX, and `compute_90@9.4` is of that version."""
    kind, _, rest = name.partition("_")
    target, _, version = rest.partition("@")
    source = written(f"compute_{rest}.ptx", ptx(target, version or "9.0"))
    if kind == "compute":
        return source
    need_nvcc()
    return make(
        f"{name}.cubin", str(Path(NVCC).with_name("ptxas")), f"-arch={name}", *flags, source
    )


def fatbin(*names: str) -> Path:
    need_nvcc()
    images = [
        f"--image3=kind={'elf' if name.startswith('sm') else 'ptx'},"
        f"sm={name.split('_')[1].split('@')[0]},file={lone(name)}"
        for name in names
    ]
    path = FOLDER / f"{'+'.join(names)}.fatbin"
    done = run([Path(NVCC).with_name("fatbinary"), "-64", f"--create={path}", *images])
    assert done.returncode == 0, done.stderr
    return path


def for_choice() -> list[Path]:
    """One of each case that the choice of an image has."""
    return [
        *(lone(name) for name in ALONE),
        *(fatbin(*names.split()) for names in TOGETHER),
    ]


def with_mistakes() -> list[Path]:
    return [written(f"{name}.ptx", ptx("75", rest=text)) for name, text in MISTAKES.items()]
