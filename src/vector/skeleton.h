/* Puts vector code in front of a scalar loop, which stays for what vector code leaves over.
 *
 *          too short, or arrays overlap ───────────────────────────────┐
 *                  │                                                   │
 *     ┌──────▶ vector.enter ─▶ blocks ─▶ all done? ─▶ exit             ▼
 *     │                                     │                      scalar.ph ─▶ the scalar loop
 *     │                  end of a stretch ──┼─── stopped ──────────────▲
 *     │                        │            ▼                          │
 *   vector.again ◀─────────────┴─── a copy of the scalar loop, for a few iterations
 *     └──────────────────────── too short ─────────────────────────────┘
 *
 * Most loops need only the top: the lower half exists where vector code can stop and take over again. */
#pragma once

#include "vector/plan.h"

/* The loop has a preheader and dedicated exits, and is closed. */
void emit_plan(const Plan *plan, Metadata location);
