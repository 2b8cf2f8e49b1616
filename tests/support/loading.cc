#include "headrace/tests/support/loading.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

#include "headrace/core/random.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace::test {
namespace {

class Fake final : public Dataset {
 public:
  Fake(int64_t size, FakeOptions options)
      : Dataset({.kind = "fake",
                 .size = size,
                 .fields = {{"data",
                             Role::kImage,
                             DType::kUInt8,
                             {3, 6, options.width ? kVaries : 20}},
                            {"labels", Role::kArray, DType::kInt64}},
                 .fetches = options.fetches}),
        options_(std::move(options)) {}

  absl::StatusOr<Fetched> Fetch(int64_t index) const override {
    if (options_.on_read) ABSL_RETURN_IF_ERROR(options_.on_read(index));
    return Fetched{{Make<int64_t>({}, {index}),
                    Make<uint8_t>({1}, {0}).View({options_.file_bytes}, {0})}};
  }

  absl::Status Read(int64_t index, SampleSlot& slot) const override {
    if (options_.on_read && !options_.fetches)
      ABSL_RETURN_IF_ERROR(options_.on_read(index));
    const SampleSpec spec = SampleSpec::Image(
        DType::kUInt8, 3, 6, options_.width ? options_.width(index) : 20);
    ABSL_ASSIGN_OR_RETURN(std::byte * data, slot.Allocate(spec));
    RandomStream random(
        MixBits(options_.fetches ? slot.fetched().files[0].values<int64_t>()[0]
                                 : index));
    std::generate_n(data, spec.size(),
                    [&] { return static_cast<std::byte>(random.Bits()); });
    return ReadField(index, 1, slot);
  }

  absl::Status ReadField(int64_t index, size_t field,
                         SampleSlot& slot) const override {
    if (field == 0) return Load(index, slot);
    slot.field(1).SetInteger(index % 10);
    return absl::OkStatus();
  }

  std::string SampleName(int64_t index) const override {
    return absl::StrCat("file-", index);
  }

 private:
  const FakeOptions options_;
};

void ForEachValidRow(const std::vector<Batch>& batches,
                     const std::function<void(const Batch&, int64_t)>& use) {
  for (const Batch& batch : batches) {
    for (int64_t row = 0; row < batch.size(); ++row) {
      if (batch.valid.values<bool>()[row]) use(batch, row);
    }
  }
}

}  // namespace

DatasetPtr FakeDataset(int64_t size, FakeOptions options) {
  return std::make_shared<Fake>(size, std::move(options));
}

FakeOptions Failing(std::vector<int64_t> bad) {
  return {.on_read = [bad = std::move(bad)](int64_t index) {
    return std::ranges::count(bad, index) == 0
               ? absl::OkStatus()
               : DataLoss("file-", index, ": cut off");
  }};
}

std::vector<Batch> Pass(Loader& loader) {
  std::vector<Batch> batches;
  for (const absl::StatusOr<Batch>& batch : loader)
    batches.push_back(Must(batch));
  return batches;
}

std::vector<int64_t> ValidIndices(const std::vector<Batch>& batches) {
  std::vector<int64_t> indices;
  ForEachValidRow(batches, [&](const Batch& batch, int64_t row) {
    indices.push_back(batch.indices.values<int64_t>()[row]);
  });
  return indices;
}

std::vector<std::string> ValidRows(const std::vector<Batch>& batches) {
  std::vector<std::string> rows;
  ForEachValidRow(batches, [&](const Batch& batch, int64_t row) {
    rows.push_back(BytesOf(batch.indices.Row(row)) +
                   BytesOf(batch.labels.Row(row)) +
                   BytesOf(batch.data.Row(row)));
  });
  return rows;
}

std::vector<int64_t> Iota(int64_t count) {
  std::vector<int64_t> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

std::vector<int64_t> Sorted(std::vector<int64_t> values) {
  std::ranges::sort(values);
  return values;
}

}  // namespace headrace::test
