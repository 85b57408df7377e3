"""Random CUDA kernels whose threads work together, each a function of its seed alone.

A kernel has no data race, and all threads reach each barrier together, so its result is fixed. It puts
barriers, shuffles and votes where an optimizer is tempted to copy them or to move memory accesses past them.
"""

import random

PRELUDE = """\
#define DEVICE static __attribute__((device))
#define SHARED static __attribute__((shared))
#define TID ((unsigned)__nvvm_read_ptx_sreg_tid_x())
#define BALLOT(mask, vote) __nvvm_vote_ballot_sync(mask, vote)
DEVICE __attribute__((constant)) const unsigned primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};
struct State { unsigned a, b, c, own[4]; };
"""
WORDS_PER_THREAD = 3

# In these patterns each of the following stands for a new random choice: <v> a variable, <e> an expression,
# <k> a small number, <d> a condition on which threads differ, <u> one on which they agree, <sync> a barrier,
# <alone> a statement of one thread, and <all> one that all threads run together.
EXPRESSIONS = [
    *["<v>", "<v>", "<k>", "TID", "u", "primes[<v> & 7]", "s.own[<v> & 3]", "(<e> + <e>)", "(<e> ^ <e>)"],
    *["(<v> * 2654435761u + <e>)", "(<v> >> <k>)", "(<v> / (<k> + 1))", "(<d> ? <e> : <e>)"],
    *["(unsigned)__builtin_popcount(<v>)", "(unsigned)((float)(<v> & 4095) * 0.37f)"],
]
ALONE = [
    *["<v> += <e>;", "<v> ^= <e>;", "s.own[<v> & 3] += <e>;", "if (<d>) { <alone> } else { <alone> }"],
    "for (unsigned n = <v> & 7; n; n--) { <alone> }",
    "switch (<v> & 3) { case 0: <v> += 9; break; case 1: <v> += 4; break; case 2: <alone> }",
]
TOGETHER = [
    "<alone>",
    "<all> <all>",
    "tile[TID] = <e>; <sync> <v> += tile[<e> % THREADS]; <sync>",
    "tile[TID] = <k>; <sync> tile[TID ^ 37] += <e>; <sync> <v> += tile[TID];",
    "<v> += flag; <sync> if (TID == 40 + <k>) flag = <e>; <sync> <v> ^= flag; <sync>",
    "<v> += once; <sync> if (TID == 70) once = 5; <sync> <v> += once; <sync>",
    "<v> += total; <sync> __nvvm_atom_add_gen_i((int *)&total, (int)<e>); <sync> <v> ^= total; <sync>",
    "<v> += peers[TID ^ 65]; <sync> peers[TID] = <e>; <sync> <v> ^= peers[TID ^ 65]; <sync>",
    "tile[TID] = <e>; <sync> for (unsigned n = THREADS / 2; n; n /= 2) "
    "{ if (TID < n) tile[TID] += tile[TID + n]; <sync> } <v> += tile[0]; <sync>",
    "<v> += (unsigned)__nvvm_shfl_sync_bfly_i32(~0u, (int)<e>, <k>, 31);",
    "<v> += BALLOT(~0u, <d>);",
    "<v> += (unsigned)__nvvm_bar0_popc(<d>);",
    "{ bool in = <d>; unsigned mask = BALLOT(~0u, in); if (in) <v> += BALLOT(mask, <d>); else { <alone> } }",
    "if (TID / 32 == <k> % 4) <v> += (unsigned)__nvvm_shfl_sync_idx_i32(~0u, (int)<e>, <k>, 31);",
    "if (<u>) { <all> } else { <all> }",
    "{ bool p = <d>; if (p) { <alone> } <all> if (p) { <alone> } }",
    "{ bool p = <d>; for (unsigned n = 0; n < u % 5; n++) { if (p) { <alone> } <all> } }",
    "for (unsigned n = 0; n < <k> % 4; n++) { <all> <v> += n; }",
    "for (unsigned n = 0; n < 3; n++) { <all> if (__nvvm_bar0_and(<d>)) break; }",
]
CHOICES = {
    "v": ["s.a", "s.b", "s.c"],
    "k": [str(number) for number in range(16)],
    "d": ["(TID & 1)", "(TID < 50)", "(<v> & 4)", "(<v> < <v>)"],
    "u": ["(u >> <k> & 1)", "(u % 3 == 1)"],
    "sync": [*["__syncthreads();"] * 4, 'asm volatile("bar.sync 0;" ::: "memory");', "wait();"],
    "e": EXPRESSIONS,
    "alone": ALONE,
    "all": TOGETHER,
}
DEEPEST = 4


def expand(rng: random.Random, pattern: str, depth: int = 0) -> str:
    for name, choices in CHOICES.items():
        while f"<{name}>" in pattern:
            choice = rng.choice(choices) if depth < DEEPEST or name in ("v", "k", "sync") else choices[0]
            pattern = pattern.replace(f"<{name}>", expand(rng, choice, depth + 1), 1)
    return pattern


def generate_kernel(seed: int) -> str:
    rng = random.Random(seed)
    inlining = [rng.choice(["", "__attribute__((noinline))"]) for _ in range(2)]
    return f"""
namespace seed_{seed} {{
SHARED unsigned tile[THREADS], flag, once, total;
DEVICE unsigned peers[THREADS];
DEVICE {inlining[0]} void wait() {{ __syncthreads(); }}
DEVICE {inlining[1]} void part(State &s, unsigned u) {{ {expand(rng, "<all> <all>")} }}
extern "C" __attribute__((global)) void kernel_{seed}(unsigned *memory) {{
  unsigned *mine = memory + {WORDS_PER_THREAD} * TID, u = memory[{rng.randrange(100)}];
  State s = {{mine[0], mine[1], mine[2], {{}}}};
  if (TID == 0) flag = once = total = 0;
  __syncthreads();
  {expand(rng, "<all> part(s, u); <all> <all> if (<u>) part(s, 6); <all>")}
  mine[0] = s.a, mine[1] = s.b, mine[2] = s.c + s.own[s.a & 3];
}}
}}
"""
