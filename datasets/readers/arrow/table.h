#ifndef HEADRACE_DATASETS_READERS_ARROW_TABLE_H_
#define HEADRACE_DATASETS_READERS_ARROW_TABLE_H_

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "headrace/core/status.h"
#include "headrace/datasets/readers/arrow/c_abi.h"

namespace headrace::arrow {

// Entries of an array, counted before its own offset is added.
struct Entries {
  const ArrowArray* array;
  int64_t first, count;
};

// A value of the metadata of a table or a column, or empty.
std::string_view MetadataOf(const ArrowSchema& schema, std::string_view key);

// The record batches of a stream, which it owns.
class Table {
 public:
  // Takes `stream` over.
  static absl::StatusOr<std::shared_ptr<const Table>> Read(
      ArrowArrayStream* stream);

  Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table();

  const ArrowSchema& schema() const { return schema_; }
  const std::vector<ArrowArray>& batches() const { return batches_; }
  int64_t size() const { return size_; }

  Entries Row(int64_t index) const;

 private:
  ArrowSchema schema_ = {};
  std::vector<ArrowArray> batches_;
  std::vector<int64_t> firsts_;
  int64_t size_ = 0;
};

}  // namespace headrace::arrow

#endif  // HEADRACE_DATASETS_READERS_ARROW_TABLE_H_
