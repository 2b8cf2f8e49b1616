#include "headrace/datasets/readers/arrow/table.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace headrace::arrow {

absl::StatusOr<std::shared_ptr<const Table>> Table::Read(
    ArrowArrayStream* given) {
  if (given == nullptr || given->release == nullptr)
    return InvalidArgument("the Arrow stream has been used up");
  ArrowArrayStream stream = *given;
  given->release = nullptr;
  const absl::Cleanup release = [&stream] { stream.release(&stream); };
  const auto failure = [&stream] {
    const char* message = stream.get_last_error(&stream);
    return DataLoss(
        "the Arrow stream has failed: ",
        Printable(message != nullptr ? message : "it gives no cause"));
  };
  auto table = std::make_shared<Table>();
  if (stream.get_schema(&stream, &table->schema_) != 0) return failure();
  if (std::string_view(table->schema_.format) != "+s")
    return InvalidArgument(
        "expected a table, found a stream of the Arrow type ",
        Quoted(table->schema_.format));
  while (true) {
    ArrowArray& batch = table->batches_.emplace_back();
    if (stream.get_next(&stream, &batch) != 0) return failure();
    if (batch.release == nullptr) break;
    table->firsts_.push_back(
        std::exchange(table->size_, table->size_ + batch.length));
  }
  table->batches_.pop_back();
  return table;
}

Table::~Table() {
  for (ArrowArray& batch : batches_) {
    if (batch.release != nullptr) batch.release(&batch);
  }
  if (schema_.release != nullptr) schema_.release(&schema_);
}

Entries Table::Row(int64_t index) const {
  const auto first = std::ranges::upper_bound(firsts_, index) - 1;
  return {&batches_[first - firsts_.begin()], index - *first, 1};
}

std::string_view MetadataOf(const ArrowSchema& schema, std::string_view key) {
  const char* at = schema.metadata;
  const auto number = [&at] {
    int32_t value;
    std::memcpy(&value, std::exchange(at, at + sizeof value), sizeof value);
    return value;
  };
  const auto text = [&] {
    const size_t length = number();
    return std::string_view(std::exchange(at, at + length), length);
  };
  for (int32_t pairs = at != nullptr ? number() : 0; pairs > 0; --pairs) {
    const std::string_view name = text(), value = text();
    if (name == key) return value;
  }
  return {};
}

}  // namespace headrace::arrow
