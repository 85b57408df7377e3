; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: nanopt -p dot-cfg -disable-output %s
; RUN: ls -A | count 2
; RUN: FileCheck %s < .choose.dot
; RUN: nanopt -p dot-cfg-only -disable-output %s
; RUN: FileCheck %s --check-prefix=ODD < .___odd_.*.dot

; CHECK:      label="define void @choose(i32 %x, i1 %flag)";
; CHECK-NEXT: [[ENTRY:b[0-9]+]] [label="  br i1 %flag, label %pick, label %done\l"];
; CHECK-NEXT: [[ENTRY]] -> [[PICK:b[0-9]+]] [label="true"];
; CHECK-NEXT: [[ENTRY]] -> [[DONE:b[0-9]+]] [label="false"];
; CHECK-NEXT: [[PICK]] [label="pick:\l  switch i32 %x, label %done [\l i32 7, label %pick\l ]\l"];
; CHECK-NEXT: [[PICK]] -> [[DONE]] [label="default"];
; CHECK-NEXT: [[PICK]] -> [[PICK]] [label="{{(i32 )?}}7"];
; CHECK-NEXT: [[DONE]] [label="done:\l  ret void\l"];
define void @choose(i32 %x, i1 %flag) {
  br i1 %flag, label %pick, label %done
pick:
  switch i32 %x, label %done [ i32 7, label %pick ]
done:
  ret void
}

; Names stay text, in the graph and in the path.
; ODD: [label="\"a: \\22]; &amp;lt;\":\l"];
define void @"../odd\0A"() {
"a: \22]; &lt;":
  ret void
}
