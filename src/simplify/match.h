/* Applying the compiled rules: match.c finds and binds a pattern, and evaluate.c computes its constants and
 * decides its guards. */
#pragma once

#include "analysis/integer_facts.h"
#include "fold/primitive.h"
#include "simplify/rule.h"
#include "simplify/subject.h"

enum { REMEMBERED_FACTS = 4 };

typedef struct Match {
  Function *fn;
  const Rule *rule;
  const Term *terms;
  Type types[MAX_RULE_TYPES];
  uint64_t bound;               /* A bit for each term that has its entry in `values`. */
  Value values[MAX_RULE_TERMS]; /* A predicate variable holds its Predicate. */
  Flags optional_seen, optional_missing;
  uint32_t lane_count, lane; /* There is more than one lane only if some constant is no splat. */

  /* Kept from one rule to the next. */
  uint32_t facts_count;
  Value facts_owners[REMEMBERED_FACTS];
  IntegerFacts facts[REMEMBERED_FACTS];
} Match;

static inline Flags term_flags(const Match *match, const Term *term) {
  return term->flags | (term->optional & match->optional_seen & (Flags)~match->optional_missing);
}

/* These work on the current lane, and may leave garbage in the module's scratch arena. */

/* False if the value is poison or undefined. */
bool evaluate_constant(Match *match, unsigned index, Scalar *value);
bool guard_holds(Match *match, unsigned term);
