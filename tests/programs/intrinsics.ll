; What the IR reader composes from generic operations, on every pair of some edge values.
%record = type { i8, i16 }
@integer_edges = internal constant [10 x i64] [i64 0, i64 1, i64 -1, i64 8388607, i64 8388608, i64 -9223372036854775808, i64 1311768468909052611, i64 9223231301513838615, i64 5, i64 24]
@float_edges = internal constant [10 x double] [double 0.0, double -0.0, double 2.5, double -129.5, double 0x7FF0000000000000, double 0xFFF8000000000000, double 0x0000000000000001, double 0x43E0000000000000, double 0x7FF4000000000000, double -0.75]
@records = internal constant [4 x %record] [%record { i8 1, i16 300 }, %record { i8 2, i16 600 }, %record { i8 3, i16 900 }, %record { i8 4, i16 1200 }]
@relative = internal constant [2 x i32] [i32 0, i32 7]
@cell = internal global i64 0, align 8
@format = private constant [6 x i8] c"%llx\0A\00"
declare i32 @printf(ptr, ...)
declare double @llvm.minimum.f64(double, double)
declare double @llvm.maximum.f64(double, double)
declare double @llvm.copysign.f64(double, double)
declare double @llvm.floor.f64(double)
declare double @llvm.ceil.f64(double)
declare double @llvm.trunc.f64(double)
declare double @llvm.round.f64(double)
declare double @llvm.rint.f64(double)
declare double @llvm.sqrt.f64(double)
declare double @llvm.fabs.f64(double)
declare double @llvm.powi.f64.i32(double, i32)
declare double @llvm.ldexp.f64.i32(double, i32)
declare i1 @llvm.is.fpclass.f64(double, i32)
declare { double, i32 } @llvm.frexp.f64.i32(double)
declare { double, double } @llvm.modf.f64(double)
declare i64 @llvm.llround.i64.f64(double)
declare i8 @llvm.fptosi.sat.i8.f64(double)
declare i33 @llvm.fptoui.sat.i33.f64(double)
declare i64 @llvm.fptosi.sat.i64.f64(double)
declare i24 @llvm.sshl.sat.i24(i24, i24)
declare i24 @llvm.ushl.sat.i24(i24, i24)
declare i8 @llvm.scmp.i8.i24(i24, i24)
declare i8 @llvm.ucmp.i8.i24(i24, i24)
declare i24 @llvm.fshr.i24(i24, i24, i24)
declare i64 @llvm.expect.i64(i64, i64)
declare i64 @llvm.objectsize.i64.p0(ptr, i1, i1, i1)
declare i1 @llvm.is.constant.i64(i64)
declare ptr @llvm.load.relative.i32(ptr, i32)
declare <4 x i16> @llvm.uadd.sat.v4i16(<4 x i16>, <4 x i16>)
declare i16 @llvm.vector.reduce.add.v4i16(<4 x i16>)
declare i16 @llvm.vector.reduce.mul.v4i16(<4 x i16>)
declare i16 @llvm.vector.reduce.xor.v4i16(<4 x i16>)
declare i16 @llvm.vector.reduce.smin.v4i16(<4 x i16>)
declare i16 @llvm.vector.reduce.umax.v4i16(<4 x i16>)
declare { <4 x i16>, <4 x i1> } @llvm.sadd.with.overflow.v4i16(<4 x i16>, <4 x i16>)
declare i1 @llvm.vector.reduce.or.v4i1(<4 x i1>)
declare float @llvm.vector.reduce.fadd.v4f32(float, <4 x float>)

define internal void @show(i64 %bits) #0 {
  call i32 (ptr, ...) @printf(ptr @format, i64 %bits)
  ret void
}

define internal void @show_float(double %value) #0 {
  %is_nan = fcmp uno double %value, 0.0
  %bits = bitcast double %value to i64
  %shown = select i1 %is_nan, i64 -1, i64 %bits
  call void @show(i64 %shown)
  ret void
}

define internal void @floats(i64 %a, i64 %b, double %x, double %y) #0 {
entry:
  %v1 = call double @llvm.minimum.f64(double %x, double %y)
  call void @show_float(double %v1)
  %v2 = call double @llvm.maximum.f64(double %x, double %y)
  call void @show_float(double %v2)
  %v3 = call double @llvm.copysign.f64(double %x, double %y)
  call void @show_float(double %v3)
  %v4 = call double @llvm.floor.f64(double %x)
  call void @show_float(double %v4)
  %v5 = call double @llvm.ceil.f64(double %x)
  call void @show_float(double %v5)
  %v6 = call double @llvm.trunc.f64(double %x)
  call void @show_float(double %v6)
  %v7 = call double @llvm.round.f64(double %x)
  call void @show_float(double %v7)
  %v8 = call double @llvm.rint.f64(double %x)
  call void @show_float(double %v8)
  %v9 = call double @llvm.sqrt.f64(double %x)
  call void @show_float(double %v9)
  %v10 = call double @llvm.fabs.f64(double %x)
  call void @show_float(double %v10)
  %v11 = frem double %x, %y
  call void @show_float(double %v11)
  %v12 = call double @llvm.powi.f64.i32(double %x, i32 -2)
  call void @show_float(double %v12)
  %v13 = call double @llvm.ldexp.f64.i32(double %x, i32 -3)
  call void @show_float(double %v13)
  %v14 = call i1 @llvm.is.fpclass.f64(double %x, i32 504)
  %v15 = select i1 %v14, double %x, double 1.0
  %v16 = call { double, i32 } @llvm.frexp.f64.i32(double %v15)
  %v17 = extractvalue { double, i32 } %v16, 0
  call void @show_float(double %v17)
  %v18 = extractvalue { double, i32 } %v16, 1
  %v19 = zext i32 %v18 to i64
  call void @show(i64 %v19)
  %v20 = call { double, double } @llvm.modf.f64(double %v15)
  %v21 = extractvalue { double, double } %v20, 0
  call void @show_float(double %v21)
  %v22 = extractvalue { double, double } %v20, 1
  call void @show_float(double %v22)
  %v23 = frem double %v15, 1000.0
  %v24 = call i64 @llvm.llround.i64.f64(double %v23)
  call void @show(i64 %v24)
  %v25 = call i1 @llvm.is.fpclass.f64(double %x, i32 3)
  %v26 = zext i1 %v25 to i64
  call void @show(i64 %v26)
  %v27 = call i1 @llvm.is.fpclass.f64(double %x, i32 516)
  %v28 = zext i1 %v27 to i64
  call void @show(i64 %v28)
  %v29 = call i1 @llvm.is.fpclass.f64(double %x, i32 96)
  %v30 = zext i1 %v29 to i64
  call void @show(i64 %v30)
  %v31 = call i1 @llvm.is.fpclass.f64(double %x, i32 144)
  %v32 = zext i1 %v31 to i64
  call void @show(i64 %v32)
  %v33 = call i1 @llvm.is.fpclass.f64(double %x, i32 60)
  %v34 = zext i1 %v33 to i64
  call void @show(i64 %v34)
  %v35 = call i1 @llvm.is.fpclass.f64(double %x, i32 1)
  %v36 = zext i1 %v35 to i64
  call void @show(i64 %v36)
  %v37 = call i1 @llvm.is.fpclass.f64(double %x, i32 777)
  %v38 = zext i1 %v37 to i64
  call void @show(i64 %v38)
  %v39 = call i8 @llvm.fptosi.sat.i8.f64(double %x)
  %v40 = zext i8 %v39 to i64
  call void @show(i64 %v40)
  %v41 = call i33 @llvm.fptoui.sat.i33.f64(double %x)
  %v42 = zext i33 %v41 to i64
  call void @show(i64 %v42)
  %v43 = call i64 @llvm.fptosi.sat.i64.f64(double %x)
  call void @show(i64 %v43)
  ret void
}

define internal void @integers(i64 %a, i64 %b, double %x, double %y) #0 {
entry:
  %v1 = trunc i64 %a to i24
  %v2 = trunc i64 %b to i24
  %v3 = urem i24 %v2, 24
  %v4 = call i24 @llvm.sshl.sat.i24(i24 %v1, i24 %v3)
  %v5 = zext i24 %v4 to i64
  call void @show(i64 %v5)
  %v6 = call i24 @llvm.ushl.sat.i24(i24 %v1, i24 %v3)
  %v7 = zext i24 %v6 to i64
  call void @show(i64 %v7)
  %v8 = call i8 @llvm.scmp.i8.i24(i24 %v1, i24 %v2)
  %v9 = zext i8 %v8 to i64
  call void @show(i64 %v9)
  %v10 = call i8 @llvm.ucmp.i8.i24(i24 %v1, i24 %v2)
  %v11 = zext i8 %v10 to i64
  call void @show(i64 %v11)
  %v12 = call i24 @llvm.fshr.i24(i24 %v1, i24 1193046, i24 %v2)
  %v13 = zext i24 %v12 to i64
  call void @show(i64 %v13)
  %v14 = call i64 @llvm.expect.i64(i64 %a, i64 0)
  call void @show(i64 %v14)
  %v15 = call i64 @llvm.objectsize.i64.p0(ptr null, i1 false, i1 true, i1 false)
  call void @show(i64 %v15)
  %v16 = call i1 @llvm.is.constant.i64(i64 %a)
  %v17 = zext i1 %v16 to i64
  call void @show(i64 %v17)
  %v18 = call ptr @llvm.load.relative.i32(ptr @relative, i32 4)
  %v19 = load i8, ptr %v18
  %v20 = zext i8 %v19 to i64
  call void @show(i64 %v20)
  ret void
}

define internal void @vectors(i64 %a, i64 %b, double %x, double %y) #0 {
entry:
  %v1 = bitcast i64 %a to <4 x i16>
  %v2 = bitcast i64 %b to <4 x i16>
  %v3 = icmp slt <4 x i16> %v1, %v2
  %v4 = bitcast <4 x i1> %v3 to i4
  %v5 = zext i4 %v4 to i64
  call void @show(i64 %v5)
  store <4 x i1> %v3, ptr @cell
  %v6 = load <4 x i1>, ptr @cell
  %v7 = select <4 x i1> %v6, <4 x i16> %v1, <4 x i16> splat (i16 7)
  %v8 = shufflevector <4 x i16> %v7, <4 x i16> %v2, <4 x i32> <i32 3, i32 4, i32 0, i32 6>
  %v9 = and i64 %b, 3
  %v10 = extractelement <4 x i16> %v1, i64 %v9
  %v11 = insertelement <4 x i16> %v8, i16 %v10, i64 %v9
  %v12 = call <4 x i16> @llvm.uadd.sat.v4i16(<4 x i16> %v11, <4 x i16> %v2)
  %v13 = bitcast <4 x i16> %v12 to i64
  call void @show(i64 %v13)
  %v14 = call i16 @llvm.vector.reduce.add.v4i16(<4 x i16> %v12)
  %v15 = zext i16 %v14 to i64
  call void @show(i64 %v15)
  %v16 = call i16 @llvm.vector.reduce.mul.v4i16(<4 x i16> %v12)
  %v17 = zext i16 %v16 to i64
  call void @show(i64 %v17)
  %v18 = call i16 @llvm.vector.reduce.xor.v4i16(<4 x i16> %v12)
  %v19 = zext i16 %v18 to i64
  call void @show(i64 %v19)
  %v20 = call i16 @llvm.vector.reduce.smin.v4i16(<4 x i16> %v12)
  %v21 = zext i16 %v20 to i64
  call void @show(i64 %v21)
  %v22 = call i16 @llvm.vector.reduce.umax.v4i16(<4 x i16> %v12)
  %v23 = zext i16 %v22 to i64
  call void @show(i64 %v23)
  %v24 = call { <4 x i16>, <4 x i1> } @llvm.sadd.with.overflow.v4i16(<4 x i16> %v1, <4 x i16> %v2)
  %v25 = extractvalue { <4 x i16>, <4 x i1> } %v24, 1
  %v26 = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %v25)
  %v27 = zext i1 %v26 to i64
  call void @show(i64 %v27)
  %v28 = sitofp <4 x i16> %v1 to <4 x float>
  %v29 = fneg <4 x float> %v28
  %v30 = call float @llvm.vector.reduce.fadd.v4f32(float 0.5, <4 x float> %v29)
  %v31 = fpext float %v30 to double
  call void @show_float(double %v31)
  %v32 = trunc <4 x i16> %v1 to <4 x i12>
  %v33 = bitcast <4 x i12> %v32 to <3 x i16>
  %v34 = extractelement <3 x i16> %v33, i32 1
  %v35 = zext i16 %v34 to i64
  call void @show(i64 %v35)
  %v36 = and <4 x i16> %v1, splat (i16 3)
  %v37 = getelementptr %record, ptr @records, <4 x i16> %v36, i32 1
  %v38 = extractelement <4 x ptr> %v37, i32 2
  %v39 = load i16, ptr %v38
  %v40 = zext i16 %v39 to i64
  call void @show(i64 %v40)
  ret void
}

define internal void @aggregates(i64 %a, i64 %b, double %x, double %y) #0 {
entry:
  %v1 = load [4 x %record], ptr @records
  %v2 = trunc i64 %a to i16
  %v3 = insertvalue [4 x %record] %v1, i16 %v2, 2, 1
  %v4 = icmp ult i64 %a, %b
  br i1 %v4, label %other, label %join
other:
  br label %join
join:
  %v5 = phi [4 x %record] [ %v1, %entry ], [ %v3, %other ]
  %v6 = phi i64 [ xor (i64 ptrtoint (ptr @cell to i64), i64 5), %entry ], [ ptrtoint (ptr @cell to i64), %other ]
  %v7 = extractvalue [4 x %record] %v5, 2
  store %record %v7, ptr @cell
  %v8 = load i16, ptr getelementptr (%record, ptr @cell, i32 0, i32 1)
  %v9 = zext i16 %v8 to i64
  call void @show(i64 %v9)
  %v10 = and i64 %v6, 7
  call void @show(i64 %v10)
  ret void
}

define internal void @atomics(i64 %a, i64 %b, double %x, double %y) #0 {
entry:
  %v1 = trunc i64 %a to i32
  %v2 = trunc i64 %b to i32
  store atomic i32 %v1, ptr @cell release, align 4
  br label %updates
updates:
  %v3 = atomicrmw uinc_wrap ptr @cell, i32 %v2 seq_cst
  %v4 = zext i32 %v3 to i64
  call void @show(i64 %v4)
  %v5 = atomicrmw udec_wrap ptr @cell, i32 %v2 seq_cst
  %v6 = zext i32 %v5 to i64
  call void @show(i64 %v6)
  %v7 = atomicrmw usub_cond ptr @cell, i32 %v2 seq_cst
  %v8 = zext i32 %v7 to i64
  call void @show(i64 %v8)
  %v9 = atomicrmw usub_sat ptr @cell, i32 %v2 seq_cst
  %v10 = zext i32 %v9 to i64
  call void @show(i64 %v10)
  %v11 = atomicrmw nand ptr @cell, i32 %v2 seq_cst
  %v12 = zext i32 %v11 to i64
  call void @show(i64 %v12)
  %v13 = cmpxchg weak ptr @cell, i32 %v2, i32 1 acq_rel monotonic
  %v14 = extractvalue { i32, i1 } %v13, 1
  %v15 = zext i1 %v14 to i64
  call void @show(i64 %v15)
  fence seq_cst
  %v16 = fptrunc double %x to float
  %v17 = atomicrmw xchg ptr @cell, float %v16 monotonic
  %v18 = atomicrmw fadd ptr @cell, float 1.5 acquire
  br label %last
last:
  %v19 = phi float [ %v18, %updates ]
  %v20 = fpext float %v19 to double
  call void @show_float(double %v20)
  %v21 = load atomic float, ptr @cell acquire, align 4
  %v22 = fpext float %v21 to double
  call void @show_float(double %v22)
  ret void
}

define i32 @main() #0 {
entry:
  br label %pair
pair:
  %count = phi i32 [ 0, %entry ], [ %next, %pair ]
  %first = udiv i32 %count, 10
  %second = urem i32 %count, 10
  %at_a = getelementptr i64, ptr @integer_edges, i32 %first
  %a = load i64, ptr %at_a
  %at_b = getelementptr i64, ptr @integer_edges, i32 %second
  %b = load i64, ptr %at_b
  %at_x = getelementptr double, ptr @float_edges, i32 %first
  %x = load double, ptr %at_x
  %at_y = getelementptr double, ptr @float_edges, i32 %second
  %y = load double, ptr %at_y
  call void @floats(i64 %a, i64 %b, double %x, double %y)
  call void @integers(i64 %a, i64 %b, double %x, double %y)
  call void @vectors(i64 %a, i64 %b, double %x, double %y)
  call void @aggregates(i64 %a, i64 %b, double %x, double %y)
  call void @atomics(i64 %a, i64 %b, double %x, double %y)
  %next = add i32 %count, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %pair, label %done
done:
  ret i32 0
}
