; The kernels of the probe. Each starts on a 256-byte boundary, in this order. User data is the
; address of the pointers `from` and `to`, and each thread works on one dword.

; to[i] = from[i] + 1
define amdgpu_cs void @increment(ptr addrspace(4) inreg %pair, i32 %i) align 256 {
  %pointers = load <2 x ptr addrspace(1)>, ptr addrspace(4) %pair, align 16
  %from = extractelement <2 x ptr addrspace(1)> %pointers, i32 0
  %to = extractelement <2 x ptr addrspace(1)> %pointers, i32 1
  %source = getelementptr i32, ptr addrspace(1) %from, i32 %i
  %target = getelementptr i32, ptr addrspace(1) %to, i32 %i
  %value = load i32, ptr addrspace(1) %source
  %next = add i32 %value, 1
  store i32 %next, ptr addrspace(1) %target
  ret void
}

; from[i] += 1, atomically
define amdgpu_cs void @count(ptr addrspace(4) inreg %pair, i32 %i) align 256 {
  %from = load ptr addrspace(1), ptr addrspace(4) %pair, align 16
  %counter = getelementptr i32, ptr addrspace(1) %from, i32 %i
  %old = atomicrmw add ptr addrspace(1) %counter, i32 1 syncscope("agent") monotonic
  ret void
}

define amdgpu_cs void @spin() align 256 {
  br label %again
again:
  br label %again
}
