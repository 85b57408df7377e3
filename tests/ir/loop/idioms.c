// Loops that become a table, a bit count or strlen, and near misses that must not.
// RUN: clang --target=x86_64-linux-gnu -O2 -Xclang -disable-llvm-passes -S -emit-llvm %s -o %t.ll
// RUN: nanopt -O2 --validate -S %t.ll | FileCheck %s
// RUN: nanopt -Os -S %t.ll | FileCheck %s --check-prefix=SMALL
// SMALL-NOT: crc.table
// RUN: nanopt-cc -O2 -ffreestanding -S -emit-llvm %s -o - | FileCheck %s --check-prefix=ALONE
// ALONE-NOT: @strlen
#include <stdint.h>

// The second entry of the table for CRC-32 is 0x77073096. Both spellings share the table.
// CHECK: @crc.table = private unnamed_addr constant [256 x i32] [i32 0, i32 1996959894,
// CHECK-NOT: [256 x i32] [i32 0, i32 1996959894,

// CHECK-LABEL: @crc_by_choice(
// CHECK: @crc.table,
// CHECK-NOT: select
// CHECK: ret
uint32_t crc_by_choice(uint32_t crc) {
  for (int k = 0; k < 8; k++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
  return crc;
}

// CHECK-LABEL: @crc_by_mask(
// CHECK: @crc.table,
uint32_t crc_by_mask(uint32_t crc) {
  for (int k = 8; k > 0; k--) crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
  return crc;
}

// CHECK-LABEL: @crc_from_the_top(
// CHECK: @crc.table
uint16_t crc_from_the_top(uint16_t crc, uint8_t byte) {
  crc ^= (uint16_t)(byte << 8);
  for (int k = 0; k < 8; k++) crc = (uint16_t)(crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1);
  return crc;
}

// CHECK-LABEL: @crc_with_data(
// CHECK: @crc.table
uint8_t crc_with_data(uint8_t crc, uint8_t byte) {
  for (int k = 0; k < 8; k++, byte >>= 1) crc = (crc ^ byte) & 1 ? crc >> 1 ^ 0x8c : crc >> 1;
  return crc;
}

// CHECK-LABEL: @crc_of_64_bits(
// CHECK: @crc.table
uint64_t crc_of_64_bits(uint64_t crc) {
  for (int k = 0; k < 8; k++) crc = crc >> 63 ? crc << 1 ^ 0x42f0e1eba9ea3693 : crc << 1;
  return crc;
}

// CHECK-LABEL: @seven_steps(
// CHECK-NOT: @crc.table
uint32_t seven_steps(uint32_t crc) {
  for (int k = 0; k < 7; k++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
  return crc;
}

// CHECK-LABEL: @tests_two_bits(
// CHECK-NOT: @crc.table
uint32_t tests_two_bits(uint32_t crc) {
  for (int k = 0; k < 8; k++) crc = crc & 3 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
  return crc;
}

// CHECK-LABEL: @tests_the_second_byte(
// CHECK-NOT: @crc.table
uint32_t tests_the_second_byte(uint32_t crc) {
  for (int k = 0; k < 8; k++) crc = crc & 16 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
  return crc;
}

// CHECK-LABEL: @significant_bits(
// CHECK: @llvm.ctlz
// CHECK-NOT: !llvm.loop
int significant_bits(uint32_t x) {
  int count = 0;
  for (; x; x >>= 1) count++;
  return count;
}

// CHECK-LABEL: @varint_length(
// CHECK: @llvm.ctlz
// CHECK-NOT: !llvm.loop
int varint_length(uint64_t x) {
  int count = 1;
  for (; x >= 128; x >>= 7) count++;
  return count;
}

// CHECK-LABEL: @octal_digits(
// CHECK: @llvm.ctlz
// CHECK-NOT: !llvm.loop
int octal_digits(uint8_t x) {
  int count = 0;
  do count++;
  while (x >>= 3);
  return count;
}

// CHECK-LABEL: @set_bits(
// CHECK: @llvm.ctpop
// CHECK-NOT: !llvm.loop
int set_bits(uint64_t x) {
  int count = 0;
  for (; x; x &= x - 1) count++;
  return count;
}

// CHECK-LABEL: @bound_is_no_power(
// CHECK-NOT: @llvm.ctlz
// CHECK: !llvm.loop
int bound_is_no_power(uint32_t x) {
  int count = 0;
  for (; x > 100; x >>= 1) count++;
  return count;
}

// CHECK-LABEL: @text_end(
// CHECK: @strlen
// CHECK-NOT: !llvm.loop
const char *text_end(const char *text) {
  while (*text) text++;
  return text;
}

// CHECK-LABEL: @every_other_letter(
// CHECK-NOT: @strlen
// CHECK: !llvm.loop
const char *every_other_letter(const char *text) {
  while (*text) text += 2;
  return text;
}
