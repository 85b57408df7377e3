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

  /* Local simplification */
  LIMIT_REDUCTION_DEPTH =
      2,                 /* Reductions that one reduction may try in turn, on operands that it supposes. */
  LIMIT_TREE_DEPTH = 4,  /* Levels of an expression that is rewritten as a whole. */
  LIMIT_LANE_STEPS = 70, /* Insertions and shuffles that a lane or an element is followed through. */

  /* Memory analysis */
  LIMIT_POINTER_STEPS = 12,  /* Address computations followed back from one pointer. */
  LIMIT_INDEX_STEPS = 4,     /* Additions, scalings and extensions looked through in one index. */
  LIMIT_OBJECT_STEPS = 16,   /* Phis and selects followed to find the objects behind a pointer. */
  LIMIT_ESCAPE_USES = 2000,  /* Uses examined to show that an object does not escape. */
  LIMIT_TYPE_DEPTH = 32,     /* Levels of type-based alias metadata. */
  LIMIT_SCOPES = 64,         /* Entries of a `noalias` scope list. */
  LIMIT_EARLIER_ACCESS = 24, /* Instructions searched for an access that shows an address to be valid. */

  /* Scalar passes */
  LIMIT_REVISITS = 24,             /* Repeated visits by the simplifying walk, on average for each value. */
  LIMIT_FRESH_LEVELS = 1,          /* Levels of users that the rules see again after a change. */
  LIMIT_FOLDED_OPERANDS = 8,       /* Operands of an instruction that is offered for folding. */
  LIMIT_NEARBY = 8,                /* Instructions or uses that a quick local rule looks at. */
  LIMIT_FACTS = 8,                 /* Dominating conditions consulted about one value. */
  LIMIT_ACCESS_USES = 16,          /* Uses of a pointer searched for an access that shows it is not null. */
  LIMIT_DERIVED_FACTS = 2,         /* Operations through which a condition's facts are carried forward. */
  LIMIT_PHI_WEB = 16,              /* Phis, or inputs of one, that are reasoned about together. */
  LIMIT_PHI_SIZE = 512,            /* Inputs of a phi that may be searched once for each of them. */
  LIMIT_PATH_STEPS = 200,          /* Instructions examined between two accesses. */
  LIMIT_PATH_BLOCKS = 24,          /* Blocks likewise. */
  LIMIT_LOAD_STEPS = 200,          /* Instructions searched for the value of a load. */
  LIMIT_LOAD_BLOCKS = 24,          /* Blocks likewise. */
  LIMIT_RECOMPUTED_DEPTH = 3,      /* Levels of address computation copied to move a load. */
  LIMIT_VALUE_BYTES = 64,          /* The size of a value that is cut into parts or made of them. */
  LIMIT_SPLIT_ROUNDS = 8,          /* Times that promotion may expose more allocas. */
  LIMIT_SPLIT_PIECES = 512,        /* Pieces of one alloca. */
  LIMIT_AGGREGATE_FIELDS = 32,     /* Scalars in a struct or array that is loaded or stored whole. */
  LIMIT_IMPLYING_BRANCHES = 3,     /* Branches above a block that are asked about its condition. */
  LIMIT_SPECULATED_STEPS = 16,     /* Instructions in an arm that is run unconditionally. */
  LIMIT_SPECULATED_COST = 4,       /* What both arms of a branch may cost to become selects. */
  LIMIT_SELECTS = 4,               /* Selects that replace one branch. */
  LIMIT_MERGED_CONDITION_COST = 2, /* What the second condition of && or || may cost to lose its branch. */
  LIMIT_LIVE_BLOCKS = 4096,        /* Blocks searched to learn where a promoted variable needs no phi. */
  LIMIT_THREADING_DEPTH = 4,       /* Instructions between a phi and the condition that it decides. */
  LIMIT_THREADED_STEPS = 64,       /* Phis and instructions of a block that threading copies. */
  LIMIT_THREADED_COST = 6,         /* What such a copy may cost. */
  LIMIT_THREADING_REPAIR = 32, /* Blocks that SSA repair searches in one run, per block of the function. */
  LIMIT_THREADED_EDGES = 128,  /* Edges into that block. */
  LIMIT_LISTED_VALUES = 64,    /* Values in a condition that becomes a switch, or the reverse. */
  LIMIT_LISTED_RANGE = 8,      /* Those that one of its comparisons may add. */
  LIMIT_SHARED_TAILS = 16,     /* Blocks whose common end is merged. */
  LIMIT_STORE_STEPS = 150,     /* Instructions searched for a reader of a store. */
  LIMIT_MERGED_STORES = 64,    /* Stores that become one memset. */
  LIMIT_DEBUG_EXPRESSION = 64, /* Elements of an expression that stands in for erased instructions. */
  LIMIT_FORWARDED_STORES = 4,  /* Stores to the source of a copy that are repeated at its destination. */
  LIMIT_TEMPORARY_USES = 64,   /* Uses of a temporary that is replaced by what it is copied to or from. */
  LIMIT_REGROUPED_TERMS = 32,  /* Terms of a sum or product that is regrouped. */

  /* Loops */
  LIMIT_EXPRESSION_TERMS = 8,        /* In one symbolic sum. */
  LIMIT_EXPRESSION_SIZE = 48,        /* Nodes in one symbolic expression. */
  LIMIT_EVOLUTION_DEPTH = 80,        /* Nested questions to the evolution analysis. */
  LIMIT_ATOM_DEPTH = 3,              /* Levels of min, max and division looked through for bounds. */
  LIMIT_GUARD_BLOCKS = 12,           /* Dominators of a loop searched for the conditions that lead to it. */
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
  LIMIT_UNROLL_FACTOR = 4,           /* Where the count is known only at run time. */
  LIMIT_PARTLY_UNROLLED_SIZE = 28,   /* Of the loop that this makes. */
  LIMIT_SHORT_LOOP = 32,             /* A loop known to run less often is not unrolled in part. */
  LIMIT_TABULATED_LOOP = 24,         /* Instructions in a loop that becomes a table. */
  LIMIT_PEELED_SIZE = 40,            /* Of a loop whose first iteration is copied. */
  LIMIT_PEELED_ITERATIONS = 2,
  LIMIT_UNSWITCHED_SIZE = 100, /* Of a loop that is copied for an invariant condition. */
  LIMIT_UNSWITCH_ROUNDS = 3,   /* Conditions moved out of one loop. */

  /* Vectors */
  LIMIT_UNIT_STRIDE_SIZE = 40,     /* Instructions in a loop that is copied for a stride of 1. */
  LIMIT_INTERCHANGE_SIZE = 200,    /* Instructions in a nest that is interchanged. */
  LIMIT_PACK_DEPTH = 10,           /* Levels of operations in straight-line vectorization. */
  LIMIT_PACKS = 64,                /* Vectors in one such tree. */
  LIMIT_PACK_DISTANCE = 256,       /* Instructions that a load or store is moved past. */
  LIMIT_INTERCHANGES = 16,         /* In one function. */
  LIMIT_VECTOR_BODY = 1000,        /* Instructions and edges in a loop. */
  LIMIT_VECTOR_BLOCKS = 64,        /* Blocks in a loop. */
  LIMIT_VECTOR_TRANSFERS = 128,    /* Loads and stores, which are compared in pairs. */
  LIMIT_VECTOR_MATCH = 256,        /* Steps in taking one update of the state apart. */
  LIMIT_SELECTION_CANDIDATES = 16, /* Comparisons tried as the one that picks an extreme. */
  LIMIT_KEY_DEPTH = 6,             /* Operations between a conditional load and the key that it is part of. */
  LIMIT_NARROWING_DEPTH = 6,       /* Operations looked through for the bits that a value needs. */
  LIMIT_REROLLED_COPIES = 64,      /* Copies of the step in an unrolled body. */
  LIMIT_OVERLAP_CHECKS = 12,       /* Run-time tests that arrays do not overlap. */
  LIMIT_INTERLEAVE_FACTOR = 16,    /* Elements in the stride of a group that is loaded or stored whole. */

  /* Interprocedural */
  LIMIT_INLINING_ROUNDS = 5,      /* Generations of calls that come in with inlined code. */
  LIMIT_CALL_PENALTY = 5,         /* What a call counts for in a callee's size, beyond its instructions. */
  LIMIT_LAST_CALLEE = 3000,       /* The size of a local function that is inlined into its only call. */
  LIMIT_LAST_CALL_CHAIN = 6,      /* Such functions, one inside the other. */
  LIMIT_ESTIMATED_CALLEE = 2000,  /* The size of a function in which constant arguments are followed. */
  LIMIT_CALLEE_IN_CYCLE = 600,    /* Operands of a function that goes before its callers in a cycle. */
  LIMIT_CALLER_OPERANDS = 200000, /* Beyond this, only calls are inlined that make the module no larger. */
  LIMIT_ARGUMENT_SCOPES = 8,      /* `noalias` arguments of one call that become alias scopes. */
  LIMIT_INLINED_STACK = 65536,    /* Bytes of a callee's frame. */
  LIMIT_INLINED_STACK_IN_RECURSION = 1024,
};
