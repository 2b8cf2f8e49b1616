#include "headrace/tests/support/readers.h"

#include "gtest/gtest.h"
#include "headrace/core/value_parser.h"
#include "headrace/datasets/labels.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/datasets/storage/checksum.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/cast/elements.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/pairs.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::test {
namespace {

std::vector<double> AsDoubles(const std::string& bytes, DType dtype) {
  std::vector<double> values(bytes.size() / SizeOf(dtype));
  CastElements(dtype, AsBytes(bytes).data(), DType::kFloat64,
               reinterpret_cast<std::byte*>(values.data()), std::ssize(values));
  return values;
}

const Value& Entry(const Value& dict, const std::string& name) {
  for (const auto& [key, value] : *dict.get<Value::Dict>()) {
    if (*key.get<std::string>() == name) return value;
  }
  ThrowStatus(InvalidArgument("expected.json has no ", name));
}

std::string Sha256(const std::string& bytes) {
  return Checksum(Checksum::kSha256).Add(bytes).Hex();
}

}  // namespace

std::filesystem::path FolderOf(const Members& files) {
  std::filesystem::path folder = ScratchFolder();
  for (const auto& [name, bytes] : files) WriteBytes(folder / name, bytes);
  return folder;
}

std::string SampleBytes(const Dataset& dataset, DType dtype) {
  std::string bytes;
  for (int64_t index = 0; index < dataset.size(); ++index) {
    bytes +=
        AsText(Must(Cast(Must(test::GetPair(dataset, index)).data, {dtype})));
  }
  return bytes;
}

std::vector<double> Samples(const Dataset& dataset) {
  return AsDoubles(SampleBytes(dataset, DType::kFloat64), DType::kFloat64);
}

std::string LabelBytes(const Dataset& dataset) {
  return std::string(AsText(Must(ReadLabels(dataset))));
}

std::vector<double> Labels(const Dataset& dataset) {
  return AsDoubles(LabelBytes(dataset), dataset.info().fields.back().dtype);
}

void ExpectReferenceValues(const Dataset& dataset,
                           const std::string& labels_key) {
  const DatasetInfo& info = dataset.info();
  SCOPED_TRACE(info.kind + " " + info.split);
  const Value all = Must(ParseValue(ReadBytes(DataPath("expected.json"))));
  const Value& expected = Entry(Entry(all, info.kind), info.split);
  for (auto [key, shape] : {std::pair{"samples_shape", info.sample_shape},
                            {"labels_shape", info.fields.back().shape}}) {
    shape.insert(shape.begin(), info.size);
    EXPECT_EQ(FormatValue(Value::List(shape.begin(), shape.end())),
              FormatValue(Entry(expected, key)));
  }
  EXPECT_EQ(Sha256(SampleBytes(dataset, info.dtype)),
            *Entry(expected, "samples_sha256").get<std::string>());
  EXPECT_EQ(Sha256(LabelBytes(dataset)),
            *Entry(expected, labels_key).get<std::string>());
}

}  // namespace headrace::test
