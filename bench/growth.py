"""How the time and memory of -O2 grow when one dimension of a module becomes ten times as large."""

import re
from typing import Callable, Iterator

from measure import Command, Settings, peak_megabytes, race

Lines = Iterator[str]
HEADER = 'target triple = "x86_64-pc-linux-gnu"\ndeclare void @use(i32)\ndeclare i32 @next()\n'


def block(n: int) -> Lines:
    yield "define i32 @f(ptr %p, ptr %q, i32 %v0) {"
    for i in range(n):
        yield f"%from{i} = getelementptr i32, ptr %p, i64 {i * 7 % 1000}"
        yield f"%old{i} = load i32, ptr %from{i}"
        yield f"%v{i + 1} = {['add', 'xor', 'mul', 'sub'][i % 4]} i32 %v{i}, %old{i}"
        yield f"%to{i} = getelementptr i32, ptr %q, i64 {i}"
        yield f"store i32 %v{i + 1}, ptr %to{i}"
    yield f"ret i32 %v{n}\n}}"


def cases(n: int) -> str:
    return "switch i32 %x, label %end [" + "\n".join(f"i32 {3 * i}, label %case{i}" for i in range(n)) + "]"


def switch(n: int) -> Lines:
    yield f"define void @f(i32 %x, i32 %y) {{\n{cases(n)}"
    for i in range(n):
        yield f"case{i}:\n%v{i} = mul i32 %y, {i}\ncall void @use(i32 %v{i})"
        yield f"br label %{f'case{i + 1}' if i % 5 == 0 and i + 1 < n else 'end'}"
    yield "end:\nret void\n}"


def phi(n: int) -> Lines:
    yield f"define i32 @f(i32 %x, i32 %y) {{\nentry:\n{cases(n)}"
    for i in range(n):
        yield f"case{i}:\n%v{i} = add i32 %y, {i * i % 977}\nbr label %end"
    yield "end:\n%v = phi i32 [0, %entry]" + "".join(f", [%v{i}, %case{i}]" for i in range(n))
    yield "ret i32 %v\n}"


def branches(n: int) -> Lines:
    yield "define i32 @f(ptr %p) {\n%sum = alloca i32\nstore i32 0, ptr %sum\nbr label %test0"
    for i in range(n):
        yield f"test{i}:\n%v{i} = load i32, ptr %p\n%c{i} = icmp sgt i32 %v{i}, {i % 100}"
        yield f"br i1 %c{i}, label %then{i}, label %test{i + 1}"
        yield f"then{i}:\n%s{i} = load i32, ptr %sum\n%t{i} = add i32 %s{i}, %v{i}\nstore i32 %t{i}, ptr %sum"
        yield f"call void @use(i32 %t{i})\nbr label %test{i + 1}"
    yield f"test{n}:\n%result = load i32, ptr %sum\nret i32 %result\n}}"


def nest(n: int) -> Lines:
    yield "define void @f(ptr %p, i64 %n) {\nbody0:\nbr label %head1"
    for i in range(1, n + 1):
        yield f"head{i}:\n%i{i} = phi i64 [0, %body{i - 1}], [%next{i}, %latch{i}]"
        yield f"%c{i} = icmp slt i64 %i{i}, %n\nbr i1 %c{i}, label %body{i}, label %latch{i - 1}"
        yield f"body{i}:\n%at{i} = getelementptr i64, ptr %p, i64 %i{i}\nstore i64 %i{i}, ptr %at{i}"
        yield f"br label %{f'head{i + 1}' if i < n else f'latch{i}'}"
        yield f"latch{i}:\n%next{i} = add nsw i64 %i{i}, 1\nbr label %head{i}"
    yield "latch0:\nret void\n}"


def loops(n: int) -> Lines:
    yield "define void @f(ptr %p, i64 %n) {\nloop0:\nbr label %loop1"
    for i in range(1, n + 1):
        yield f"loop{i}:\n%i{i} = phi i64 [0, %loop{i - 1}], [%next{i}, %loop{i}]"
        yield f"%at{i} = getelementptr i32, ptr %p, i64 %i{i}\n%v{i} = load i32, ptr %at{i}"
        yield f"%w{i} = add i32 %v{i}, {i}\nstore i32 %w{i}, ptr %at{i}\n%next{i} = add nsw i64 %i{i}, 1"
        yield f"%c{i} = icmp slt i64 %next{i}, %n\nbr i1 %c{i}, label %loop{i}, label %loop{i + 1}"
    yield f"loop{n + 1}:\nret void\n}}"


def calls(n: int) -> Lines:
    for i in range(n):
        yield f"define {'internal ' if i else ''}i32 @f{i}(i32 %x) {{\n%a = call i32 @next()"
        yield f"%b = xor i32 %a, %x\n%c = call i32 @f{i + 1}(i32 %b)\n%d = add i32 %c, %a\nret i32 %d\n}}"
    yield f"declare i32 @f{n}(i32)"


def functions(n: int) -> Lines:
    for i in range(n):
        yield f"define i32 @f{i}(i32 %x) {{\n%slot = alloca i32\nstore i32 %x, ptr %slot"
        yield f"%a = load i32, ptr %slot\n%b = mul i32 %a, {i}\ncall void @use(i32 %b)\nret i32 %b\n}}"


# Each with its smaller size.
SHAPES: dict[Callable[[int], Lines], int] = {
    block: 10_000,
    switch: 10_000,
    phi: 10_000,
    branches: 5_000,
    nest: 500,
    loops: 300,
    calls: 10_000,
    functions: 10_000,
}


def race_growth(settings: Settings) -> None:
    for shape, n in SHAPES.items():
        if not re.search(settings.only, shape.__name__):
            continue
        commands: list[Command] = []
        for size in n, 10 * n:
            module = settings.scratch / f"{size}.ll"
            module.write_text(HEADER + "\n".join(shape(size)) + "\n")
            commands.append([settings.build / "nanopt", "-O2", module, "-o", settings.scratch / "result.bc"])
        small, large = (cost.cpu_seconds for cost in race(settings.rounds, *commands))
        memory = peak_megabytes(settings, commands[1]) / peak_megabytes(settings, commands[0])
        print(
            f"{shape.__name__:10}{10 * n:8,}{1000 * large:8.0f} ms {large / small:5.1f}x the time", end="  "
        )
        print(f"{memory:4.1f}x the memory of {n:,}")
