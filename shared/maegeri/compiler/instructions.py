"""Each operation in LLVM's text form, with one lane of a vector per candidate.

Only the switch that flushes denormal numbers is particular to a processor. No fast-math flag is
set, so a lane's result depends neither on its place nor on the width of the vectors.
"""

# Fields: r is the result, 0-2 are arguments, V is the vector type, I the integer vector of the same
# size, J that of indices, M the mask, and S the suffix of intrinsics. The others are constants.
INSTRUCTIONS = {
    "add": "{r} = fadd {V} {0}, {1}",
    "sub": "{r} = fsub {V} {0}, {1}",
    "mul": "{r} = fmul {V} {0}, {1}",
    "div": "{r} = fdiv {V} {0}, {1}",
    "neg": "{r} = fneg {V} {0}",
    "abs": "{r} = call {V} @llvm.fabs.{S}({V} {0})",
    "sqrt": "{r} = call {V} @llvm.sqrt.{S}({V} {0})",
    # Of a number from 0 to 2³¹. Not every processor can round, but all can convert.
    "floor": "{r}.a = fptosi {V} {0} to {J}\n{r}.b = freeze {J} {r}.a\n{r} = sitofp {J} {r}.b to {V}",
    "lt": "{r} = fcmp olt {V} {0}, {1}",
    "le": "{r} = fcmp ole {V} {0}, {1}",
    "where": "{r} = select {M} {0}, {V} {1}, {V} {2}",
    "min": "{r}.a = fcmp olt {V} {1}, {0}\n{r} = select {M} {r}.a, {V} {1}, {V} {0}",
    "max": "{r}.a = fcmp ogt {V} {1}, {0}\n{r} = select {M} {r}.a, {V} {1}, {V} {0}",
    "multiply_add": "{r} = call {V} @llvm.fmuladd.{S}({V} {0}, {V} {1}, {V} {2})",
    "multiply_subtract": """{r}.a = fneg {V} {2}
        {r} = call {V} @llvm.fmuladd.{S}({V} {0}, {V} {1}, {V} {r}.a)""",
    "subtract_product": """{r}.a = fneg {V} {0}
        {r} = call {V} @llvm.fmuladd.{S}({V} {r}.a, {V} {1}, {V} {2})""",
    # The number whose exponent field is the argument's lowest bits.
    "to_exponent": """{r}.a = bitcast {V} {0} to {I}
        {r}.b = shl {I} {r}.a, {fraction_bits}
        {r} = bitcast {I} {r}.b to {V}""",
    # The power of two within a factor √2 of the argument.
    "nearest_power": """{r}.a = bitcast {V} {0} to {I}
        {r}.b = add {I} {r}.a, {carry_at_root_two}
        {r}.c = and {I} {r}.b, {exponent_field}
        {r} = bitcast {I} {r}.c to {V}""",
    # n, from 2ⁿ.
    "from_exponent": """{r}.a = bitcast {V} {0} to {I}
        {r}.b = lshr {I} {r}.a, {fraction_bits}
        {r}.c = sub {I} {r}.b, {bias}
        {r} = sitofp {I} {r}.c to {V}""",
}

# Decaying states pass through denormal numbers, on which arithmetic can be a hundred times slower.
# Per architecture: declarations, code that flushes them to zero, code that restores the caller's mode.
FLUSH_DENORMALS = {
    "x86_64": (
        "declare void @llvm.x86.sse.stmxcsr(ptr)\ndeclare void @llvm.x86.sse.ldmxcsr(ptr)",
        """%mode = alloca i32
        call void @llvm.x86.sse.stmxcsr(ptr %mode)
        %callers = load i32, ptr %mode
        %flushing = or i32 %callers, 32832
        store i32 %flushing, ptr %mode
        call void @llvm.x86.sse.ldmxcsr(ptr %mode)""",
        "store i32 %callers, ptr %mode\ncall void @llvm.x86.sse.ldmxcsr(ptr %mode)",
    ),
    "aarch64": (
        "declare i64 @llvm.aarch64.get.fpcr()\ndeclare void @llvm.aarch64.set.fpcr(i64)",
        """%callers = call i64 @llvm.aarch64.get.fpcr()
        %flushing = or i64 %callers, 16777216
        call void @llvm.aarch64.set.fpcr(i64 %flushing)""",
        "call void @llvm.aarch64.set.fpcr(i64 %callers)",
    ),
}
FLUSH_DENORMALS["arm64"] = FLUSH_DENORMALS["aarch64"]  # Apple's name for it

DECLARATIONS = """declare {V} @llvm.fabs.{S}({V})
declare {V} @llvm.sqrt.{S}({V})
declare {V} @llvm.fmuladd.{S}({V}, {V}, {V})"""
