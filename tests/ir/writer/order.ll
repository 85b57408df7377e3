; Structs, comdats, unnamed values, attribute groups and metadata come out in LLVM's order and with its numbers,
; whatever they were in the input.
; RUN: opt -S <%s >%t && nanopt -S <%s | diff %t -

%unused = type { i1 }
%only_in_metadata = type { i8, i8 }
%by_value = type { i64 }
%leaf = type <{ i8 }>
%7 = type { %leaf }
%"outer struct" = type { [2 x %7], %second }
%second = type {}
%stepped = type { i16, i16 }

$data = comdat largest
$shared = comdat any

@5 = private constant [4 x i8] c"\22\5C\0A~"
@data = global %"outer struct" zeroinitializer, comdat, align 8, !note !30 #9
@"1 odd name" = global ptr blockaddress(@jumps, %3)
@lanes = global { <2 x i8>, <2 x ptr>, [2 x half] } { <2 x i8> <i8 -1, i8 -1>, <2 x ptr> <ptr @5, ptr @5>, [2 x half] [half 1.0, half -0.0] }
@6 = alias i8, getelementptr inbounds (i8, ptr @data, i64 1)

define void @jumps(ptr, i1 %c) #3 comdat($shared) !note !20 {
  br i1 %c, label %a_label_whose_name_reaches_beyond_the_comment_column, label %3

a_label_whose_name_reaches_beyond_the_comment_column:
  %2 = getelementptr %stepped, ptr %0, i64 1, !mine !10
  call void @takes(ptr byval(%by_value) %2) #1
  indirectbr ptr %0, [label %3, label %3]

3:
  shufflevector <2 x i8> zeroinitializer, <2 x i8> poison, <2 x i32> <i32 1, i32 1>
  ret void

dead:
  br label %3
}

declare void @takes(ptr byval(%by_value)) #2

attributes #1 = { cold }
attributes #2 = { "only"="strings" }
attributes #3 = { "b" uwtable(sync) alignstack=16 memory(read, argmem: readwrite) "a"="\01" nounwind }
attributes #9 = { "on"="variable" }

!named\20list = !{!40}
!10 = !{!11, !12, %only_in_metadata zeroinitializer}
!11 = distinct !{!13, !11}
!12 = !{!"twelve", null, !13}
!13 = !{i1 true}
!20 = !{!12}
!30 = !{!"thirty"}
!40 = !{!13, !30}
