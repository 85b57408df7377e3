/* The type suffixes of intrinsics that nanopt does not model. Text may leave them out or get them wrong.
 *
 * Listed are the families that belong to no one target, and intrinsics that older IR spells otherwise. Any
 * other name stays as it is, and the LLVM that reads the output corrects it. */
#include "upgrade/upgrade.h"

#include "ir/intrinsic.h"

typedef struct Overloads {
  const char *names; /* After "llvm.", apart by spaces. One that ends in a dot stands for a whole family. */
  const char *types; /* Those that the suffixes spell: `r` is the result, and a digit a parameter. */
} Overloads;

#define CONSTRAINED "experimental.constrained."

/* The first match counts. */
static const Overloads overloads[] = {
    {"vp.load.ff", nullptr},
    {"vp.fcmp vp.icmp vp.is.fpclass", "0"},
    {"vp.reduce.", "1"},
    {"vp.store vp.scatter", "01"},
    {"vp.load vp.gather vp.cttz.elts vp.trunc vp.zext vp.sext vp.ptrtoint vp.inttoptr vp.lrint vp.llrint",
     "r0"},
    {"vp.fptrunc vp.fpext vp.fptosi vp.fptoui vp.sitofp vp.uitofp", "r0"},
    {"vp. experimental.vp.reverse experimental.vp.splice", "r"},
    {"experimental.vp.strided.load", "r01"},
    {"experimental.vp.strided.store", "012"},

    {CONSTRAINED "fcmp " CONSTRAINED "fcmps", "0"},
    {CONSTRAINED "ldexp", "r1"},
    {CONSTRAINED "fptrunc " CONSTRAINED "fpext " CONSTRAINED "fptosi " CONSTRAINED "fptoui", "r0"},
    {CONSTRAINED "sitofp " CONSTRAINED "uitofp " CONSTRAINED "lrint " CONSTRAINED "llrint", "r0"},
    {CONSTRAINED "lround " CONSTRAINED "llround", "r0"},
    {CONSTRAINED, "r"},

    {"matrix.transpose", "r"},
    {"matrix.multiply", "r01"},
    {"matrix.column.major.load", "r1"},
    {"matrix.column.major.store", "02"},

    {"vector.interleave2 vector.interleave3 vector.interleave4 vector.interleave5", "r"},
    {"vector.interleave6 vector.interleave7 vector.interleave8", "r"},
    {"vector.deinterleave2 vector.deinterleave3 vector.deinterleave4 vector.deinterleave5", "0"},
    {"vector.deinterleave6 vector.deinterleave7 vector.deinterleave8", "0"},
    {"vector.splice.left vector.splice.right loop.dependence.", "r"},
    {"vector.partial.reduce. experimental.vector.histogram. experimental.vector.match", "01"},
    {"experimental.vector.extract.last.active experimental.get.vector.length", "0"},
    {"experimental.cttz.elts", "r0"},

    {"eh.typeid.for", "0"},
    {"thread.pointer ppc.fnmsub", "r"},
    {"amdgcn.readfirstlane amdgcn.readlane amdgcn.writelane amdgcn.mul.i24 amdgcn.mul.u24", "r"},
    {"amdgcn.permlane16 amdgcn.permlanex16 amdgcn.permlane64 amdgcn.s.sendmsg.rtn", "r"},
    {"amdgcn.frexp.exp", "r0"},
    {"wasm.relaxed.laneselect wasm.relaxed.madd wasm.relaxed.nmadd", "r"},
    {"wasm.relaxed.dot.i8x16.i7x16.signed wasm.relaxed.dot.i8x16.i7x16.add.signed", ""},
};

/* The length of the name without its suffixes, if it is `listed` or one of that family; otherwise 0. Past the
 * listed part, only suffixes hold digits. */
static size_t length_of_base(String name, String listed) {
  bool is_family = listed.bytes[listed.length - 1] == '.';
  if (!string_starts_with(name, listed)) return 0;
  size_t length = listed.length - is_family;
  if (length < name.length && name.bytes[length] != '.') return 0;
  while (length < name.length && !intrinsic_is_type_suffix(string_skip(name, length))) {
    String rest = string_skip(name, length + 1);
    length += 1 + string_split(&rest, '.').length;
  }
  return (length >= listed.length + 1) == is_family ? length : 0;
}

static String with_suffixes(Module *module, String base, const char *types, const TypeRow *function) {
  Type spelt[sizeof "012"] = {};
  for (size_t i = 0; types[i]; i++) {
    uint32_t position = (uint32_t)(types[i] - '0');
    if (types[i] != 'r' && position >= function->member_count) return (String){};
    spelt[i] = types[i] == 'r' ? function->element : function->members[position];
  }
  return intrinsic_name_with_suffixes(module, &module->scratch, base, spelt);
}

String unmodelled_intrinsic_name(Module *module, String name, Type function_type) {
  name = string_skip(name, STRING("llvm.").length);
  for (const Overloads *row = overloads; row < overloads + COUNT_OF(overloads); row++)
    for (String rest = string_from(row->names); rest.length;) {
      String listed = string_split(&rest, ' ');
      size_t length = length_of_base(name, listed);
      if (!length) continue;
      if (!row->types) return (String){};
      String renamed =
          with_suffixes(module, (String){name.bytes, length}, row->types, type_row(module, function_type));
      /* A suffix that would read as part of the name, such as `Metadata`, is for no type that these take. */
      bool reads_back =
          renamed.length && length_of_base(string_skip(renamed, STRING("llvm.").length), listed) == length;
      return reads_back ? renamed : (String){};
    }
  return (String){};
}
