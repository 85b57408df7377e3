/* Takes addresses apart into a base, a constant offset and scaled indices, and finds the objects behind them.
 *
 * A `getelementptr` is looked through whole or not at all. Offsets stay far below the index width, so that
 * their sums and differences never wrap. */
#include "analysis/pointer.h"

#include "pass/limits.h"

enum { NARROWEST_INDEX = 16 };

/* ---- Indices ---- */

typedef enum Extension { NOT_EXTENDED, SIGN_EXTENDED, ZERO_EXTENDED } Extension;

/* `scale * extended(value) + offset`, wrapping. */
typedef struct LinearIndex {
  Value value;
  Extension extension;
  uint64_t scale, offset;
} LinearIndex;

static bool peel_extension(const Function *fn, LinearIndex *index) {
  bool is_signed = opcode_of(fn, index->value) == OP_SEXT;
  if (is_signed && index->extension == ZERO_EXTENDED) return false;
  index->extension = is_signed || flags_of(fn, index->value) & FLAG_NNEG ? SIGN_EXTENDED : ZERO_EXTENDED;
  index->value = operand(fn, index->value, 0);
  return true;
}

/* An extension distributes over arithmetic that does not wrap in its sense. */
static bool peel_arithmetic(const Function *fn, LinearIndex *index) {
  static const Flags needed[] = {[SIGN_EXTENDED] = FLAG_NSW, [ZERO_EXTENDED] = FLAG_NUW};
  Operation operation = *operation_of(fn, index->value);
  if (operation.op == OP_OR && operation.flags & FLAG_DISJOINT)
    operation = (Operation){.op = OP_ADD, .flags = WRAP_FLAGS};
  uint64_t number;
  if (needed[index->extension] & ~operation.flags ||
      !value_as_unsigned(fn, operand(fn, index->value, 1), &number))
    return false;
  uint32_t width = width_of(fn, index->value);
  if (index->extension != ZERO_EXTENDED) number = (uint64_t)sign_extend(number, width);
  if (operation.op == OP_ADD) index->offset += index->scale * number;
  else if (operation.op == OP_SUB) index->offset -= index->scale * number;
  else if (operation.op == OP_MUL) index->scale *= number;
  else if (operation.op == OP_SHL && number < width) index->scale <<= number;
  else return false;
  index->value = operand(fn, index->value, 0);
  return true;
}

static LinearIndex linear_index(const Function *fn, AddressTerm term, uint32_t index_width) {
  LinearIndex index = {term.index, term.is_unsigned ? ZERO_EXTENDED : SIGN_EXTENDED, (uint64_t)term.scale, 0};
  if (width_of(fn, term.index) == index_width) index.extension = NOT_EXTENDED;
  for (unsigned step = 0; step < LIMIT_INDEX_STEPS; step++) {
    Opcode op = opcode_of(fn, index.value);
    bool peeled = op == OP_SEXT || op == OP_ZEXT
                      ? peel_extension(fn, &index)
                      : opcode_form(op) == FORM_BINARY && peel_arithmetic(fn, &index);
    if (!peeled) break;
  }
  return index;
}

static bool add_term(Address *address, AddressTerm term, uint32_t index_width) {
  uint32_t position = 0;
  AddressTerm *terms = address->terms;
  while (position < address->term_count && terms[position].index < term.index) position++;
  if (position < address->term_count && terms[position].index == term.index) {
    if (terms[position].is_unsigned != term.is_unsigned) return false;
    terms[position].scale = sign_extend((uint64_t)terms[position].scale + (uint64_t)term.scale, index_width);
    return true;
  }
  if (address->term_count == ADDRESS_TERM_LIMIT) return false;
  for (uint32_t later = address->term_count++; later > position; later--) terms[later] = terms[later - 1];
  terms[position] = term;
  return true;
}

static bool add_index(const Function *fn, Address *address, AddressTerm term, uint32_t index_width,
                      uint64_t *offset) {
  LinearIndex linear = linear_index(fn, term, index_width);
  uint64_t number;
  *offset += linear.offset;
  if (!value_as_unsigned(fn, linear.value, &number))
    return add_term(address,
                    (AddressTerm){sign_extend(linear.scale, index_width), linear.value,
                                  linear.extension == ZERO_EXTENDED},
                    index_width);
  if (linear.extension != ZERO_EXTENDED) number = (uint64_t)sign_extend(number, width_of(fn, linear.value));
  *offset += linear.scale * number;
  return true;
}

static bool set_offset(Address *address, uint64_t offset, uint32_t index_width) {
  address->offset = sign_extend(offset, index_width);
  return address->offset == sign_extend(offset, index_width - 2);
}

/* ---- Addresses ---- */

/* A `getelementptr` instruction, or a constant one if `row` is set. */
typedef struct Gep {
  Value instruction;
  const ConstantRow *row;
} Gep;

static bool add_indices(const Function *fn, Gep gep, bool allows_terms, Address *address) {
  Module *module = fn->module;
  Type pointer = type_of(fn, gep.instruction);
  if (!type_is_pointer(module, pointer)) return false;
  uint32_t width = pointer_rule(module, pointer)->index_width;
  if (width > 64 || width < NARROWEST_INDEX) return false;
  uint32_t count = gep.row ? gep.row->count : operand_count(fn, gep.instruction);
  Type type = gep.row ? gep.row->source_type : operation_of(fn, gep.instruction)->source_type;
  uint64_t offset = (uint64_t)address->offset;
  for (uint32_t position = 1; position < count; position++) {
    Value index = gep.row ? NO_VALUE : operand(fn, gep.instruction, position);
    Constant constant = gep.row ? constant_operands(gep.row)[position] : constant_of(fn, index);
    int64_t number = 0;
    bool is_number = constant && constant_as_signed(module, constant, &number);
    if (position > 1 && type_kind(module, type) == KIND_STRUCT) {
      if (!is_number || !type_has_fixed_size(module, type)) return false;
      offset += type_layout(module, type)->offsets[number];
      type = type_element(module, type, (uint64_t)number);
      continue;
    }
    if (position > 1 && type_is_tight_vector(module, type)) return false;
    if (position > 1) type = type_element(module, type, 0);
    const TypeLayout *layout = type_layout(module, type);
    if (!layout->is_sized || layout->is_scalable) return false;
    offset += (uint64_t)number * layout->size;
    if (is_number) continue;
    if (!allows_terms || !index || width_of(fn, index) > width) return false;
    if (!add_index(fn, address, (AddressTerm){(int64_t)layout->size, index, false}, width, &offset))
      return false;
  }
  return set_offset(address, offset, width);
}

static Gep as_gep(const Function *fn, Value pointer) {
  if (opcode_of(fn, pointer) == OP_GEP) return (Gep){pointer, nullptr};
  if (!is_constant(fn, pointer)) return (Gep){};
  const ConstantRow *row = constant_row(fn->module, constant_of(fn, pointer));
  return row->kind == CONSTANT_EXPRESSION && row->op == OP_GEP ? (Gep){pointer, row} : (Gep){};
}

static Value gep_base(Function *fn, Gep gep) {
  return gep.row ? value_constant(fn, constant_operands(gep.row)[0]) : operand(fn, gep.instruction, 0);
}

/* The canonical `getelementptr i8, ptr %base, i64 N` needs no look at the layout, as long as N is small. */
static bool add_byte_offset(const Function *fn, Value gep, Address *address) {
  const Node *node = node_of(fn, gep);
  if (node->operation.source_type != TYPE_I8 || node->operand_count != 2 || node->operation.type != TYPE_PTR)
    return false;
  const ConstantRow *index = constant_row(fn->module, constant_of(fn, operand(fn, gep, 1)));
  if (index->kind != CONSTANT_INTEGER || index->type != TYPE_I64) return false;
  uint64_t offset = (uint64_t)address->offset + constant_words(index)[0];
  if ((int64_t)offset != sign_extend(offset, NARROWEST_INDEX - 2)) return false;
  address->offset = (int64_t)offset;
  return true;
}

static bool add_gep(const Function *fn, Gep gep, bool allows_terms, Address *address) {
  if (!gep.row && add_byte_offset(fn, gep.instruction, address)) return true;
  Address longer = *address;
  if (!add_indices(fn, gep, allows_terms, &longer)) return false;
  *address = longer;
  return true;
}

static void decompose(Function *fn, Value pointer, bool allows_terms, Address *address) {
  address->term_count = 0;
  address->offset = 0;
  for (unsigned step = 0; step < LIMIT_POINTER_STEPS; step++) {
    Gep gep = as_gep(fn, pointer);
    if (!gep.instruction || !add_gep(fn, gep, allows_terms, address)) break;
    pointer = gep_base(fn, gep);
  }
  address->base = pointer;
}

void find_address(Function *fn, Value pointer, Address *address) { decompose(fn, pointer, true, address); }

PointerOffset strip_constant_offsets(Function *fn, Value pointer) {
  Address address;
  decompose(fn, pointer, false, &address);
  return (PointerOffset){address.base, address.offset};
}

bool gep_constant_offset(const Function *fn, Value gep, int64_t *offset) {
  Address address = {};
  if (!add_indices(fn, (Gep){gep, nullptr}, false, &address)) return false;
  *offset = address.offset;
  return true;
}

bool address_cross_edge(Function *fn, Address *address, Type pointer, Block block, Block predecessor) {
  Address old = *address;
  uint32_t width = pointer_rule(fn->module, pointer)->index_width;
  if (width > 64 || width < NARROWEST_INDEX) return false;
  *address = block_of(fn, old.base) == block ? address_of(fn, phi_value_from(fn, old.base, predecessor))
                                             : (Address){.base = old.base};
  uint64_t offset = (uint64_t)old.offset + (uint64_t)address->offset;
  for (uint32_t position = 0; position < old.term_count; position++) {
    AddressTerm term = old.terms[position];
    if (block_of(fn, term.index) == block) term.index = phi_value_from(fn, term.index, predecessor);
    if (!add_index(fn, address, term, width, &offset)) return false;
  }
  return set_offset(address, offset, width);
}

bool addresses_are_parallel(const Address *a, const Address *b) {
  if (a->base != b->base || a->term_count != b->term_count) return false;
  for (uint32_t position = 0; position < a->term_count; position++) {
    const AddressTerm *left = &a->terms[position], *right = &b->terms[position];
    if (left->index != right->index || left->scale != right->scale || left->is_unsigned != right->is_unsigned)
      return false;
  }
  return true;
}

/* ---- Underlying objects ---- */

static Value strip_arithmetic(Function *fn, Value pointer) {
  for (unsigned step = 0; step < LIMIT_POINTER_STEPS; step++) {
    Gep gep = as_gep(fn, pointer);
    if (gep.instruction) pointer = gep_base(fn, gep);
    else if (opcode_of(fn, pointer) == OP_ADDRSPACECAST ||
             intrinsic_of(fn, pointer) == INTRINSIC_THREADLOCAL_ADDRESS)
      pointer = operand(fn, pointer, 0);
    else break;
  }
  return pointer;
}

static bool is_choice(const Function *fn, Value value) {
  return opcode_of(fn, value) == OP_PHI || opcode_of(fn, value) == OP_SELECT;
}

Value underlying_object(Function *fn, Value pointer) {
  Value root = strip_arithmetic(fn, pointer), object = NO_VALUE;
  if (!is_choice(fn, root)) return root;
  Value choices[LIMIT_OBJECT_STEPS] = {root};
  for (uint32_t next = 0, count = 1; next < count; next++) {
    Value choice = choices[next];
    if (operand_count(fn, choice) > LIMIT_OBJECT_STEPS) return root;
    for (uint32_t position = opcode_of(fn, choice) == OP_SELECT; position < operand_count(fn, choice);
         position++) {
      Value input = operand(fn, choice, position);
      if (!input) return root;
      input = strip_arithmetic(fn, input);
      if (!is_choice(fn, input)) {
        if (object && object != input) return root;
        object = input;
        continue;
      }
      uint32_t seen = 0;
      while (seen < count && choices[seen] != input) seen++;
      if (seen == LIMIT_OBJECT_STEPS) return root;
      if (seen == count) choices[count++] = input;
    }
  }
  return object ? object : root;
}
