; Every field of every debug information node, each with a value of its own, so that two fields in each
; other's place would show.
; RUN: %S/Inputs/round-trip %s %t

!kept = !{!0, !1, !2, !3, !4, !5, !6, !7, !8, !9, !10, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34, !35, !36, !37, !38, !39, !40, !41, !42, !43, !44, !45, !46, !47, !48}
!llvm.dbg.cu = !{!20, !46}
!llvm.module.flags = !{!99}

!0 = !DIFile(filename: "a.c", directory: "/d", checksumkind: CSK_MD5, checksum: "000102030405060708090a0b0c0d0e0f", source: "")
!1 = !DIFile(filename: "b.c", directory: "")
!2 = !DIBasicType(name: "int", size: 101, align: 102, dataSize: 100, encoding: DW_ATE_signed, num_extra_inhabitants: 104, flags: DIFlagBigEndian)
!3 = !DIFixedPointType(name: "q", size: 105, align: 106, encoding: DW_ATE_signed_fixed, flags: DIFlagLittleEndian, kind: Rational, numerator: -7, denominator: -1234567890123456789012345678901234567890)
!4 = !DIFixedPointType(name: "b", size: 32, encoding: DW_ATE_unsigned_fixed, kind: Binary, factor: -4)
!5 = !DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_stack_value)
!6 = !DIExpression(DW_OP_push_object_address)
!7 = !DIStringType(name: "s", stringLength: !23, stringLengthExpression: !5, stringLocationExpression: !6, size: 107, align: 108, encoding: DW_ATE_ASCII)
!8 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "p", scope: !1, file: !0, line: 109, baseType: !2, size: 110, align: 111, offset: 112, flags: DIFlagArtificial, dwarfAddressSpace: 0, annotations: !30)
!9 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !8, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: true, ptrAuthExtraDiscriminator: 1234, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: true)
!10 = !DIDerivedType(tag: DW_TAG_member, name: "m", scope: !11, baseType: !2, size: !5, offset: !6, extraData: i32 7)
!11 = !DICompositeType(tag: DW_TAG_structure_type, name: "S", scope: !1, file: !0, line: 113, baseType: !2, size: 114, align: 115, offset: 116, num_extra_inhabitants: 117, flags: DIFlagTypePassByValue, elements: !31, runtimeLang: DW_LANG_Swift, vtableHolder: !8, templateParams: !32, identifier: "id", annotations: !30, specification: !12)
!12 = !DICompositeType(tag: DW_TAG_array_type, baseType: !2, elements: !33, dataLocation: !5, associated: !6, allocated: !23, rank: 3, bitStride: i32 5)
!13 = !DICompositeType(tag: DW_TAG_variant_part, discriminator: !10)
!14 = !DICompositeType(tag: DW_TAG_enumeration_type, elements: !34, enumKind: DW_APPLE_ENUM_KIND_Closed)
!15 = !DISubrange(count: 118, lowerBound: -119, stride: !5)
!16 = !DIGenericSubrange(lowerBound: 1, upperBound: !6, stride: !5)
!17 = !DISubrangeType(name: "r", file: !0, line: 120, scope: !1, size: 121, align: 122, flags: DIFlagArtificial, baseType: !2, lowerBound: i64 -1, upperBound: i64 9, stride: i64 2, bias: i64 3)
!18 = !DIEnumerator(name: "huge", value: 340282366920938463463374607431768211455, isUnsigned: true)
!19 = !DIEnumerator(name: "low", value: -9223372036854775808)
!20 = distinct !DICompileUnit(language: DW_LANG_C99, file: !0, producer: "cc", isOptimized: true, flags: "-x", runtimeVersion: 123, splitDebugFilename: "a.dwo", emissionKind: LineTablesOnly, enums: !35, retainedTypes: !36, globals: !37, imports: !38, macros: !39, dwoId: 81985529216486895, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: Apple, rangesBaseAddress: true, sysroot: "/r", sdk: "k")
!21 = !DISubroutineType(flags: DIFlagLValueReference, cc: DW_CC_LLVM_Swift, types: !36)
!22 = distinct !DISubprogram(name: "f", linkageName: "_f", scope: !1, file: !0, line: 124, type: !21, scopeLine: 125, containingType: !11, virtualIndex: 126, thisAdjustment: -8, flags: DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagDefinition, unit: !20, templateParams: !32, declaration: !47, retainedNodes: !{!23}, thrownTypes: !36, annotations: !30, targetFuncName: "g", keyInstructions: true)
!23 = !DILocalVariable(name: "v", arg: 2, scope: !22, file: !0, line: 127, type: !2, flags: DIFlagObjectPointer, align: 128, annotations: !30)
!24 = distinct !DILexicalBlock(scope: !22, file: !0, line: 129, column: 130)
!25 = !DILexicalBlockFile(scope: !24, file: !1, discriminator: 131)
!26 = !DILabel(scope: !24, name: "l", file: !0, line: 132, column: 133, isArtificial: true, coroSuspendIdx: 0)
!27 = !DILocation(line: 134, column: 135, scope: !25, inlinedAt: !48, isImplicitCode: true, atomGroup: 8589934592, atomRank: 3)
!28 = !DINamespace(name: "n", scope: !29, exportSymbols: true)
!29 = !DIModule(scope: !0, name: "M", configMacros: "-DA", includePath: "/i", apinotes: "notes", file: !1, line: 136, isDecl: true)
!30 = !{!{!"tag", !"text"}}
!31 = !{!10, !40}
!32 = !{!DITemplateTypeParameter(name: "T", type: !2, defaulted: true), !DITemplateValueParameter(tag: DW_TAG_GNU_template_template_param, name: "N", type: !2, defaulted: true, value: !"V")}
!33 = !{!15, !16}
!34 = !{!18, !19}
!35 = !{!14}
!36 = !{!2}
!37 = !{!DIGlobalVariableExpression(var: !41, expr: !5)}
!38 = !{!43}
!39 = !{!44}
!40 = !DIObjCProperty(name: "o", file: !0, line: 137, setter: "set", getter: "get", attributes: 138, type: !2)
!41 = distinct !DIGlobalVariable(name: "g", linkageName: "_g", scope: !28, file: !0, line: 139, type: !2, isLocal: true, isDefinition: false, declaration: !10, templateParams: !32, align: 140, annotations: !30)
!42 = !DICommonBlock(scope: !22, declaration: !41, name: "c", file: !0, line: 141)
!43 = !DIImportedEntity(tag: DW_TAG_imported_module, name: "i", scope: !20, entity: !29, file: !0, line: 142, elements: !{})
!44 = !DIMacroFile(line: 143, file: !0, nodes: !{!DIMacro(type: DW_MACINFO_define, line: 144, name: "A", value: "1")})
!45 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!2, null, !45})
!46 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_C_plus_plus, sourceLanguageVersion: 202002, file: !1)
!47 = !DISubprogram(name: "f", scope: !11, type: !21, spFlags: 0)
!48 = distinct !DILocation(line: 145, scope: !22)
!99 = !{i32 2, !"Debug Info Version", i32 3}
