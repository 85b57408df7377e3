; RUN: nanopt -p function-attrs -verify-each -S %s | FileCheck %s

@slot = global ptr null

; CHECK:      Function Attrs: nofree norecurse nosync nounwind willreturn memory(argmem: readwrite){{$}}
; CHECK-NEXT: @forwards(ptr writeonly captures(none) %to, ptr readonly captures(none) %from)
define void @forwards(ptr %to, ptr %from) {
  call void @copies(ptr %to, ptr %from)
  ret void
}

define void @copies(ptr %to, ptr %from) {
  %field = getelementptr i8, ptr %from, i64 4
  %value = load i32, ptr %field
  store i32 %value, ptr %to
  ret void
}

; CHECK: @keeps(ptr %kept, ptr readnone captures(address) %compared, ptr readnone captures(ret: address, provenance) %returned)
define ptr @keeps(ptr %kept, ptr %compared, ptr %returned) {
  store ptr %kept, ptr @slot
  %same = icmp eq ptr %compared, @slot
  %result = select i1 %same, ptr %returned, ptr null
  ret ptr %result
}

; The linker may pick a copy that still writes.
; CHECK-NOT: Function Attrs
; CHECK:     define linkonce_odr void @has_twins(ptr %p) {
define linkonce_odr void @has_twins(ptr %p) {
  ret void
}

; CHECK:      Function Attrs: nofree norecurse nosync nounwind memory(none){{$}}
; CHECK-NEXT: @may_spin(
define void @may_spin(i1 %again) {
  br label %loop
loop:
  br i1 %again, label %loop, label %done
done:
  ret void
}

; It writes to whatever it passes to itself.
; CHECK:      Function Attrs: nofree nosync nounwind memory(write,
; CHECK-NEXT: @recurses(
define void @recurses(ptr %p, i1 %again) {
  store i8 0, ptr %p
  br i1 %again, label %more, label %done
more:
  call void @recurses(ptr @slot, i1 false)
  ret void
done:
  ret void
}
