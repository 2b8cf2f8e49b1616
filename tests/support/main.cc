#include "gmock/gmock.h"
#include "gtest/gtest.h"

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  // The linker drops the tests of a library that nothing refers to.
  if (testing::UnitTest::GetInstance()->total_test_count() == 0) return 1;
  return RUN_ALL_TESTS();
}
