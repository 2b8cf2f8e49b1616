#include "headrace/datasets/loader/order.h"

#include <vector>

#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::internal {
namespace {

TEST(Order, FillsWithEachPositionsDrawIntoThePadding) {
  constexpr int64_t kSamples = 50;
  for (const LoaderOptions& options :
       {LoaderOptions{}, LoaderOptions{.shuffle = true},
        LoaderOptions{.balance_classes = true}}) {
    const Order order =
        test::Must(Order::Create(*test::FakeDataset(kSamples), options));
    const Order::Epoch epoch = order.OfEpoch(3);
    std::vector<Draw> draws(37);
    for (int64_t first = 0; first < 2 * kSamples; ++first) {
      epoch.Fill(first, absl::MakeSpan(draws));
      for (int64_t i = 0; i < std::ssize(draws); ++i) {
        ASSERT_EQ(draws[i].index, epoch[first + i].index) << first + i;
        ASSERT_EQ(draws[i].occurrence, epoch[first + i].occurrence);
      }
    }
  }
}

}  // namespace
}  // namespace headrace::internal
