// Read by the sanitisers' run times, in a build that has one.

extern "C" {

// Tests ask for impossible sizes, and expect a Status.
const char* __asan_default_options() {
  return "allocator_may_return_null=1:allow_addr2line=1";
}
const char* __tsan_default_options() {
  return "allocator_may_return_null=1:allow_addr2line=1";
}
const char* __ubsan_default_options() { return "print_stacktrace=1"; }

// The prebuilt oneTBB is not instrumented, so TSan sees its calls to memmove
// and malloc but not the atomics that order them. This hides only those direct
// calls: our code on oneTBB's threads is still checked.
const char* __tsan_default_suppressions() {
  return "called_from_lib:libtbb.so\n";
}
}
