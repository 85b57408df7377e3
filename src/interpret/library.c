/* The C library. An optimizer knows what its functions do, so they cannot be treated as any other call: the
 * interpreter runs the common ones, and declines the rest. Allocation never fails, and `errno` is not set. */
#include "fold/fold.h"
#include "interpret/machine.h"

enum { HEAP_ALIGNMENT = 16 };

/* Variants of the functions below. */
enum {
  BOUNDED = 1,
  STOPS_AT_NUL = 2,
  FROM_END = 4,
  RETURNS_END = 8,
  MAY_OVERLAP = 16,
  ZEROED = 32,
  UNORDERED = 64
};

typedef struct Call {
  Machine *machine;
  const Datum *arguments;
  uint32_t count;
  Datum result;
  unsigned variant;
} Call;

static Lane argument(const Call *call, uint32_t position) { return call->arguments[position].lanes[0]; }

static uint64_t number(const Call *call, uint32_t position) {
  return (uint64_t)decisive_bits(call->machine, argument(call, position),
                                 "it gives poison or undef to the C library");
}

/* The last argument, if the function takes a bound. */
static uint64_t bound(const Call *call) {
  return call->variant & BOUNDED ? number(call, call->count - 1) : UINT64_MAX;
}

static Lane advanced(Lane pointer, uint64_t offset) {
  pointer.bits += offset;
  return pointer;
}

static uint8_t character_at(const Call *call, uint32_t position, uint64_t offset) {
  Lane character;
  machine_spend(call->machine, 1);
  load_value(call->machine, advanced(argument(call, position), offset), 1,
             (Datum){shape_of(call->machine, TYPE_I8), &character});
  return (uint8_t)decisive_bits(call->machine, character, "the C library reads poison or undef");
}

static uint64_t text_length(const Call *call, uint32_t position, uint64_t limit) {
  uint64_t length = 0;
  while (length < limit && character_at(call, position, length)) length++;
  return length;
}

/* ---- Memory and strings ---- */

static Lane allocate(const Call *call) {
  Bits size = (Bits)number(call, 0) * (call->variant & ZEROED ? number(call, 1) : 1);
  Object *object =
      machine_allocate(call->machine, OBJECT_HEAP, (uint64_t)MIN(size, (Bits)UINT32_MAX), HEAP_ALIGNMENT);
  if (call->variant & ZEROED) object->background = BACKGROUND_ZERO;
  return object_pointer(object);
}

static Lane release(const Call *call) {
  if (!number(call, 0)) return lane_of(0);
  Object *object = object_at(call->machine->memory, argument(call, 0).object);
  if (!object || object->is_dead || (object->kind != OBJECT_HEAP && object->kind != OBJECT_INPUT) ||
      number(call, 0) != object->anchor)
    undefined(call->machine, "it frees something that was not allocated");
  object->is_dead = true;
  return lane_of(0);
}

static Lane copy(const Call *call) {
  copy_memory(call->machine, argument(call, 0), argument(call, 1), number(call, 2),
              call->variant & MAY_OVERLAP);
  return advanced(argument(call, 0), call->variant & RETURNS_END ? number(call, 2) : 0);
}

static Lane fill(const Call *call) {
  fill_memory(call->machine, argument(call, 0), argument(call, 1), number(call, 2));
  return argument(call, 0);
}

static Lane copy_text(const Call *call) {
  uint64_t length = text_length(call, 1, bound(call));
  uint64_t padding = call->variant & BOUNDED ? bound(call) - length : 1;
  copy_memory(call->machine, argument(call, 0), argument(call, 1), length, false);
  fill_memory(call->machine, advanced(argument(call, 0), length), lane_of(0), padding);
  return advanced(argument(call, 0), call->variant & RETURNS_END ? length : 0);
}

static Lane measure(const Call *call) { return lane_of(text_length(call, 0, bound(call))); }

/* Only the sign of the result is specified. */
static Lane compare(const Call *call) {
  uint32_t width = call->result.shape->slots->width;
  for (uint32_t i = 0; i < 2 && !(call->variant & STOPS_AT_NUL) && bound(call); i++)
    check_access(call->machine, argument(call, i), bound(call), 1, ACCESS_READ);
  for (uint64_t i = 0; i < bound(call); i++) {
    int first = character_at(call, 0, i), difference = first - character_at(call, 1, i);
    if (difference)
      return (Lane){.bits = (Bits)difference & bits_mask(width),
                    .open = call->machine->is_covering ? bits_mask(width - !(call->variant & UNORDERED)) : 0};
    if (!first && call->variant & STOPS_AT_NUL) break;
  }
  return lane_of(0);
}

static Lane find(const Call *call) {
  uint64_t length = call->variant & BOUNDED ? bound(call) : text_length(call, 0, UINT64_MAX) + 1;
  if (call->variant & FROM_END && length)
    check_access(call->machine, argument(call, 0), length, 1, ACCESS_READ);
  for (uint64_t i = 0; i < length; i++) {
    uint64_t offset = call->variant & FROM_END ? length - 1 - i : i;
    if (character_at(call, 0, offset) == (uint8_t)number(call, 1)) return advanced(argument(call, 0), offset);
  }
  return lane_of(0);
}

static Lane absolute(const Call *call) {
  Datum poisons = {shape_of(call->machine, TYPE_I1), &(Lane){.bits = 1}};
  apply_primitive(call->machine, (Primitive){PRIMITIVE_ABSOLUTE, 0}, 0,
                  (Datum[]){call->arguments[0], poisons}, call->result);
  return call->result.lanes[0];
}

/* ---- Which function is which ---- */

/* A signature has a letter for the result and each parameter: v void, n integer, p pointer, = the result's.
 */
static const struct {
  const char *names, *signature;
  Lane (*run)(const Call *call);
  unsigned variant;
} functions[] = {
    {"malloc _Znwm _Znam _Znwj _Znaj", "pn", allocate, 0},
    {"calloc", "pnn", allocate, ZEROED},
    {"free _ZdlPv _ZdaPv", "vp", release, 0},
    {"_ZdlPvm _ZdaPvm", "vpn", release, 0},
    {"memcpy", "pppn", copy, 0},
    {"mempcpy", "pppn", copy, RETURNS_END},
    {"memmove", "pppn", copy, MAY_OVERLAP},
    {"memset", "ppnn", fill, 0},
    {"strcpy", "ppp", copy_text, 0},
    {"stpcpy", "ppp", copy_text, RETURNS_END},
    {"strncpy", "pppn", copy_text, BOUNDED},
    {"stpncpy", "pppn", copy_text, BOUNDED | RETURNS_END},
    {"strlen", "np", measure, 0},
    {"strnlen", "npn", measure, BOUNDED},
    {"memcmp", "nppn", compare, BOUNDED},
    {"bcmp", "nppn", compare, BOUNDED | UNORDERED},
    {"strcmp", "npp", compare, STOPS_AT_NUL},
    {"strncmp", "nppn", compare, STOPS_AT_NUL | BOUNDED},
    {"strchr", "ppn", find, 0},
    {"strrchr", "ppn", find, FROM_END},
    {"memchr", "ppnn", find, BOUNDED},
    {"memrchr", "ppnn", find, BOUNDED | FROM_END},
    {"abs labs llabs", "n=", absolute, 0},
};

/* A name that ends in * stands for all that start so. */
static const char declined_functions[] =
    "_Zn* _Zd* __cxa_atexit __cxa_guard_* __mem* __str* __stp* __sprintf_chk __snprintf_chk __vs* __sinpi* "
    "__cospi* "
    "__sincospi* __size_returning_new* __kmpc_* aligned_alloc atoi atol atoll atof bcopy bzero cabs cabsf "
    "cabsl ffs "
    "ffsl ffsll fls flsl flsll frexp frexpf frexpl isascii isdigit memalign memccpy modf modff modfl nan "
    "nanf nanl "
    "nexttoward* realloc reallocf reallocarray remquo* sincos* siprintf snprintf sprintf strcat strcasecmp "
    "strncasecmp strcoll strcspn "
    "strdup strlcat strlcpy "
    "strncat strndup strpbrk strspn strstr strto* toascii valloc vec_* vsnprintf vsprintf wcslen wcsnlen";

static bool is_listed(const char *list, String name) {
  for (String rest = string_from(list); rest.length;) {
    String word = string_split(&rest, ' ');
    if (word.bytes[word.length - 1] == '*' ? string_starts_with(name, (String){word.bytes, word.length - 1})
                                           : string_equal(name, word))
      return true;
  }
  return false;
}

bool is_stream_function(String name) {
  return is_listed(
      "printf fprintf iprintf fiprintf __small_printf __small_fprintf puts fputs* putchar* fputc* putc "
      "fwrite* fread* fopen* fclose fflush fgetc getc ungetc feof ferror ftell scanf fscanf sscanf",
      name);
}

void require_well_defined(Machine *machine, const Datum *arguments, uint32_t count) {
  for (const Datum *argument = arguments; argument < arguments + count; argument++)
    for (uint32_t i = 0; machine->is_covering && i < argument->shape->count; i++)
      if (!lane_is_well_defined(argument->lanes[i]) ||
          (argument->shape->slots[i].kind == KIND_POINTER && !argument->lanes[i].object))
        undefined(machine, "it gives poison, undef or a pointer to nothing to the C library");
}

static bool has_signature(const Call *call, String signature) {
  if (signature.length != call->count + 1) return false;
  for (uint32_t i = 0; i <= call->count; i++) {
    Type type = (i ? call->arguments[i - 1] : call->result).shape->type;
    TypeKind kind = type_kind(machine_module(call->machine), type);
    switch (signature.bytes[i]) {
    case 'v':
      if (kind != KIND_VOID) return false;
      break;
    case 'p':
      if (kind != KIND_POINTER) return false;
      break;
    case '=':
      if (type != call->result.shape->type) return false;
      break;
    case 'f':
      if (kind != KIND_FLOAT || type != call->arguments[0].shape->type) return false;
      break;
    default:
      if (kind != KIND_INTEGER) return false;
    }
  }
  return true;
}

static bool compute_mathematics(const Call *call, String name) {
  if (!call->count) return false;
  Primitive primitive = primitive_of_function(name, call->arguments[0].shape->type);
  /* On some targets a double is as narrow as a float. */
  if (!primitive.kind) primitive = primitive_of_function(name, TYPE_DOUBLE);
  if (!primitive.kind || !has_signature(call, primitive_signature(primitive))) return false;
  Machine *machine = call->machine;
  if (call_memory_effects(machine->fn, machine->instruction))
    require_well_defined(machine, call->arguments, call->count);
  /* C leaves open which of two zeros fmin and fmax give. */
  bool has_either_zero = machine->is_covering &&
                         (primitive.kind == PRIMITIVE_FMIN || primitive.kind == PRIMITIVE_FMAX) &&
                         primitive.variant == NAN_WINS_IF_SIGNALING;
  Flags flags = flags_of(machine->fn, machine->instruction) | (has_either_zero ? FLAG_NSZ : 0);
  apply_primitive(machine, primitive, flags, call->arguments, call->result);
  return true;
}

bool execute_library_call(Machine *machine, String name, const Datum *arguments, Datum result) {
  Call call = {machine, arguments, call_argument_count(machine->fn, machine->instruction), result, 0};
  if (compute_mathematics(&call, name)) return true;
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    if (!is_listed(functions[i].names, name) || !has_signature(&call, string_from(functions[i].signature)))
      continue;
    call.variant = functions[i].variant;
    Lane value = functions[i].run(&call);
    if (result.shape->count) result.lanes[0] = value;
    return true;
  }
  if (is_listed(declined_functions, name))
    unsupported(machine, "it calls the C library's %.*s", STRING_ARGUMENTS(name));
  return false;
}
