/* Every limit on how far a pass or analysis searches or how much it copies.
 *
 * Limits count steps, never time, so output is the same on every machine. Reaching one only costs an
 * optimization. This header includes nothing, and any layer may read it. */
#pragma once

enum {
  /* Constant folding */
  LIMIT_FOLDED_ELEMENTS = 4096, /* Elements of a vector or aggregate that is built one by one. */
  LIMIT_FOLDED_DEPTH = 16,      /* Levels of aggregates, expressions and aliases looked into. */
  LIMIT_FOLDED_EXPRESSION = 8,  /* Operations in the operands of a new constant expression. */
  LIMIT_FOLDED_LOAD = 256, /* Bytes of a number, or elements of an aggregate, that a load puts together. */

  /* Facts about values */
  LIMIT_FACTS_DEPTH = 5,     /* Instructions that a query looks back through. */
  LIMIT_FACTS_PHI = 4,       /* Operands of a phi that it looks through. */
  LIMIT_ORDER_CHAIN = 2,     /* Steps between two values that are shown to be in order. */
  LIMIT_CONDITION_DEPTH = 4, /* Levels of `and`, `or` and `not` in an implication. */
  LIMIT_POISON_VISITS = 24,  /* Instructions examined to show that a value is not poison. */
  LIMIT_POISON_DEPTH = 3,    /* Instructions that poison is followed through. */

  /* Memory analysis */
  LIMIT_POINTER_STEPS = 12,  /* Address computations followed back from one pointer. */
  LIMIT_INDEX_STEPS = 4,     /* Additions, scalings and extensions looked through in one index. */
  LIMIT_OBJECT_STEPS = 16,   /* Phis and selects followed to find the objects behind a pointer. */
  LIMIT_ESCAPE_USES = 2000,  /* Uses examined to show that an object does not escape. */
  LIMIT_TYPE_DEPTH = 32,     /* Levels of type-based alias metadata. */
  LIMIT_SCOPES = 64,         /* Entries of a `noalias` scope list. */
  LIMIT_EARLIER_ACCESS = 24, /* Instructions searched for an access that shows an address to be valid. */

  /* Scalar passes */

  /* Loops */
  LIMIT_EXPRESSION_TERMS = 8,        /* In one symbolic sum. */
  LIMIT_EXPRESSION_SIZE = 48,        /* Nodes in one symbolic expression. */
  LIMIT_EVOLUTION_DEPTH = 80,        /* Nested questions to the evolution analysis. */
  LIMIT_GUARD_BLOCKS = 24,           /* Dominators of a loop searched for the conditions that lead to it. */
  LIMIT_GUARDS = 8,                  /* Relations kept from them. */
  LIMIT_CONDITION_PARTS = 8,         /* Operands of `and` and `or` that one branch is split into. */
  LIMIT_COUNTED_EXITS = 8,           /* Exits of one loop for which a count is sought. */
  LIMIT_NEST_HEIGHT = 8,             /* Levels of a nest, from the inside, that are optimized. */
  LIMIT_ROTATED_HEADER = 16,         /* Instructions that rotation copies. */
  LIMIT_LOOP_ALIAS_QUERIES = 16,     /* For each access of a loop, on average, in hoisting and promotion. */
  LIMIT_EXIT_VALUE_COST = 4,         /* Instructions that replace a value after a loop that stays. */
  LIMIT_REHEARSAL_STEPS = 4096,      /* Instructions evaluated to foresee what unrolling leaves. */
  LIMIT_UNROLLED_SIZE = 160,         /* Of the code that replaces a loop; twice as much at -O3. */
  LIMIT_REQUESTED_UNROLLING = 16384, /* The same where a pragma asks. */
  LIMIT_EARLY_UNROLL_TRIPS = 8,      /* Longer loops are left for the vectorizer to see. */

  /* Vectors */

  /* Interprocedural */
};
