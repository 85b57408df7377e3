#include "interpret/memory.h"

enum { FIRST_ADDRESS = 0x10000000, LAST_ADDRESS = 0x7FFF0000, GAP = 4096, VAST_ADDRESS_BITS = 47 };

Object *object_create(Memory *memory, ObjectKind kind, uint64_t size, uint64_t alignment) {
  uint64_t unused = memory->objects.count ? array_last(&memory->objects)->zone_end : FIRST_ADDRESS;
  if ((size > MAX_OBJECT_SIZE && kind != OBJECT_INPUT) || alignment > MAX_OBJECT_SIZE) return nullptr;
  uint64_t start = round_up(unused + GAP, MAX(2 * alignment, (uint64_t)GAP)) + alignment;
  if (start + size > (memory->is_vast ? UINT64_C(1) << VAST_ADDRESS_BITS : LAST_ADDRESS)) return nullptr;
  Object *object = arena_new(memory->arena, Object, 1);
  bool is_private = kind == OBJECT_STACK || kind == OBJECT_HEAP;
  *object = (Object){.id = (ObjectId)(memory->objects.count + 1),
                     .kind = kind,
                     .anchor = start,
                     .start = start,
                     .end = start + size,
                     .zone_start = start - GAP / 2,
                     .zone_end = start + size + GAP / 2,
                     .touched_start = UINT64_MAX,
                     .alignment = alignment,
                     .is_private = is_private,
                     .background = is_private ? BACKGROUND_UNDEF : BACKGROUND_IMAGE,
                     .epoch = memory->epoch};
  array_push(memory->arena, &memory->objects, object);
  return object;
}

ObjectId object_near(const Memory *memory, uint64_t address) {
  uint32_t low = 0, high = memory->objects.count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (memory->objects.items[middle]->zone_end <= address) low = middle + 1;
    else high = middle;
  }
  if (low == memory->objects.count) return NO_OBJECT;
  return memory->objects.items[low]->zone_start <= address ? memory->objects.items[low]->id : NO_OBJECT;
}

void object_reset(Object *object, Background background) {
  for (uint32_t i = 0; i < object->pages.count; i++)
    memset(object->pages.items[i]->bytes, 0, sizeof object->pages.items[i]->bytes);
  object->background = background;
}

static Page *find_page(PageTable *table, uint64_t key) {
  if (table->last && table->last_key == key) return table->last;
  uint32_t position = map_get(&table->positions, key);
  if (!position) return nullptr;
  table->last_key = key;
  return table->last = table->pages.items[position - 1];
}

static Page *add_page(Arena *arena, PageTable *table, uint64_t key) {
  Page *page = arena_new(arena, Page, 1);
  array_push(arena, &table->pages, page);
  map_set(arena, &table->positions, key, table->pages.count);
  return page;
}

Byte *stored_byte(Memory *memory, Object *object, uint64_t address) {
  Page *page = find_page(&memory->stored, address / PAGE_BYTES);
  if (!page) {
    page = add_page(memory->arena, &memory->stored, address / PAGE_BYTES);
    page->address = address - address % PAGE_BYTES;
    array_push(memory->arena, &object->pages, page);
  }
  return &page->bytes[address % PAGE_BYTES];
}

Byte peek_stored(Memory *memory, uint64_t address) {
  const Page *page = find_page(&memory->stored, address / PAGE_BYTES);
  return page ? page->bytes[address % PAGE_BYTES] : (Byte){};
}

Byte *image_byte(Memory *memory, const Object *object, uint64_t address) {
  address += object->image_shift;
  uint64_t key = ((uint64_t)object->epoch << VAST_ADDRESS_BITS) + address / PAGE_BYTES;
  Page *page = find_page(&memory->image, key);
  return &(page ? page : add_page(memory->arena, &memory->image, key))->bytes[address % PAGE_BYTES];
}
