/* The interpreter's memory: objects at distinct addresses, with gaps between them.
 *
 * Only the bytes that a run stores are kept, in small pages. The rest of an object is its background: undef,
 * zero, or the image. The image is what the outside world put there. It is invented when first read, and is
 * the same for all the runs that share the memory. */
#pragma once

#include "interpret/lane.h"

enum { PAGE_BYTES = 64, MAX_OBJECT_SIZE = 1 << 27 };

typedef struct Page {
  uint64_t address;
  Byte bytes[PAGE_BYTES];
} Page;

typedef Array(Page *)PageArray;

typedef enum ObjectKind { OBJECT_INPUT, OBJECT_GLOBAL, OBJECT_STACK, OBJECT_HEAP } ObjectKind;
typedef enum Background { BACKGROUND_IMAGE, BACKGROUND_UNDEF, BACKGROUND_ZERO } Background;

typedef struct Object {
  ObjectId id;
  ObjectKind kind;
  String name;
  uint64_t anchor;                     /* The address that its name stands for. */
  uint64_t start, end;                 /* Its bounds. */
  uint64_t zone_start, zone_end;       /* The addresses that no other object can have, even if it shrinks. */
  uint64_t touched_start, touched_end; /* The least bounds under which the run would have been the same. */
  uint64_t alignment;
  bool is_private; /* One run's own, at an address that another need not share. */
  bool is_public;  /* Any outside code may reach it. */
  bool is_constant, is_dead, is_written;
  bool is_invariant; /* A load has promised that it never changes. */

  Background background;
  uint32_t epoch;       /* Which image it shows: each write from outside starts a new one. */
  uint64_t image_shift; /* Added to an address to find it in the image. */
  PageArray pages;
} Object;

typedef struct PageTable {
  Map positions; /* In `pages`, from 1. */
  PageArray pages;
  uint64_t last_key;
  Page *last;
} PageTable;

/* Start one as `(Memory){.arena = arena}`. */
typedef struct Memory {
  Arena *arena;
  Array(Object *)objects; /* In order of address; the first has the id 1. */
  Map globals_by_name;
  PageTable stored, image;
  uint32_t epoch; /* For new public objects. */
  bool is_vast;   /* Inputs may be of any size, so addresses need more than 32 bits. */
} Memory;

static inline Object *object_at(const Memory *memory, ObjectId id) {
  return id ? memory->objects.items[id - 1] : nullptr;
}

static inline Lane object_pointer(const Object *object) {
  return (Lane){.bits = object->anchor, .object = object->id};
}

static inline bool object_holds(const Object *object, uint64_t address, uint64_t size) {
  return address >= object->start && address <= object->end && size <= object->end - address;
}

static inline void object_touch(Object *object, uint64_t address, uint64_t size) {
  object->touched_start = MIN(object->touched_start, address);
  object->touched_end = MAX(object->touched_end, address + size);
}

/* Its address has no more than the given alignment. Null if addresses have run out. */
Object *object_create(Memory *memory, ObjectKind kind, uint64_t size, uint64_t alignment);
/* The object that an address is in or near, or none. */
ObjectId object_near(const Memory *memory, uint64_t address);
/* Forgets all that was stored in the object. */
void object_reset(Object *object, Background background);

/* Where a run's stores to the address go. */
Byte *stored_byte(Memory *memory, Object *object, uint64_t address);
/* What the run has stored there, which may be absent. */
Byte peek_stored(Memory *memory, uint64_t address);
/* The object's byte in the image, which may be absent. */
Byte *image_byte(Memory *memory, const Object *object, uint64_t address);
