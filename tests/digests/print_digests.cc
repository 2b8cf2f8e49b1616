#include <cstdio>

#include "headrace/tests/digests/digests.h"

int main() {
  return std::fputs(headrace::test::KernelDigests().c_str(), stdout) < 0;
}
