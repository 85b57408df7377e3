/* The interpreter's values. A value of any type is a flat list of lanes, one for each scalar in it.
 *
 * The IR leaves some results open: undef, `freeze`, the payload of a NaN, the sign of a zero under `nsz`. A
 * lane marks the bits that such a choice can change, so that it stands for every value it might be. */
#pragma once

#include "fold/primitive.h"

typedef unsigned __int128 Bits __attribute__((aligned(8)));
typedef __int128 SignedBits;
enum { MAX_LANE_WIDTH = 128 };

typedef enum ObjectId { NO_OBJECT } ObjectId;

typedef struct Lane {
  Bits bits;
  Bits open;       /* The bits that may be otherwise. */
  ObjectId object; /* A pointer's provenance. */
  bool is_poison;
  bool is_undef;   /* The open bits may differ at each use. */
  bool is_rounded; /* Some float operation on the way to it was inexact. */
} Lane;

constexpr Lane POISON_LANE = {.is_poison = true};

/* One lane of a type, and its place in memory: `position` bits up in the integer of `size` bytes at `offset`.
 */
typedef struct Slot {
  Type type;
  TypeKind kind;
  uint32_t width, offset, size, position;
} Slot;

typedef struct Shape {
  Type type;
  uint32_t count, store_size;
  Slot slots[];
} Shape;

/* A value, or the place for one. */
typedef struct Datum {
  const Shape *shape;
  Lane *lanes;
} Datum;

/* A byte of memory. The first three fields have a bit for each of its bits. */
typedef struct Byte {
  uint8_t bits, open, poison;
  bool is_present : 1, is_undef : 1;
  uint8_t part : 6; /* Of a pointer: how many of its bytes come before this one. */
  ObjectId object;
} Byte;

constexpr Byte UNDEF_BYTE = {.open = UINT8_MAX, .is_present = true, .is_undef = true};

static inline Bits bits_mask(uint32_t width) { return width >= 128 ? ~(Bits)0 : ((Bits)1 << width) - 1; }
static inline Bits bits_sign(uint32_t width) { return (Bits)1 << (width - 1); }
static inline SignedBits bits_signed(Bits bits, uint32_t width) {
  return (SignedBits)(bits << (128 - width)) >> (128 - width);
}

static inline Bits bits_from_words(const uint64_t *words, uint32_t width) {
  return width > 64 ? (Bits)words[1] << 64 | words[0] : words[0];
}

static inline Float bits_as_float(Bits bits, Type type) {
  return (Float){{(uint64_t)bits, (uint64_t)(bits >> 64)}, float_format_of(type)};
}

static inline Bits bits_of_float(Float number) { return bits_from_words(number.words, MAX_LANE_WIDTH); }

static inline Lane lane_of(Bits bits) { return (Lane){.bits = bits}; }
static inline Lane lane_open(uint32_t width) { return (Lane){.open = bits_mask(width)}; }
static inline Lane lane_undef(uint32_t width) { return (Lane){.open = bits_mask(width), .is_undef = true}; }
static inline bool lane_is_exact(Lane lane) { return !lane.is_poison && !lane.open; }
static inline bool lane_is_well_defined(Lane lane) {
  return !lane.is_poison && !(lane.is_undef && lane.open);
}

/* Stands for all that either does. */
static inline Lane lane_join(Lane a, Lane b, uint32_t width) {
  if (a.is_poison || b.is_poison) return POISON_LANE;
  Lane both = a.object == b.object
                  ? (Lane){a.bits & b.bits, a.open | b.open | (a.bits ^ b.bits), .object = a.object}
                  : lane_open(width);
  both.is_undef = a.is_undef || b.is_undef;
  both.is_rounded = a.is_rounded || b.is_rounded;
  return both;
}

/* The bit that tells a quiet NaN from a signaling one. The payload is below it. */
static inline Bits quiet_bit(Type type) {
  return (Bits)1 << (float_formats[float_format_of(type)].precision - 2);
}

/* Whether it is a NaN whatever its open bits are. */
static inline bool lane_is_nan(Lane lane, const Slot *slot) {
  if (slot->kind != KIND_FLOAT || lane.is_poison || (lane.open && slot->type == TYPE_PPC_FP128)) return false;
  return !(lane.open & ~(bits_sign(slot->width) | (2 * quiet_bit(slot->type) - 1))) &&
         float_is_nan(bits_as_float(lane.bits, slot->type));
}

/* The next of a seeded series of numbers. */
static inline uint64_t random_next(uint64_t *state) { return hash_mix(hash_mix(0, ++*state), 0); }
static inline uint32_t random_below(uint64_t *state, uint32_t limit) {
  return (uint32_t)((random_next(state) >> 32) * limit >> 32);
}
static inline Bits random_bits(uint64_t *state, uint32_t width) {
  Bits high = random_next(state);
  return (high << 64 | random_next(state)) & bits_mask(width);
}
