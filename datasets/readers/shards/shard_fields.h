#ifndef HEADRACE_DATASETS_READERS_SHARDS_SHARD_FIELDS_H_
#define HEADRACE_DATASETS_READERS_SHARDS_SHARD_FIELDS_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/readers/shards/shard.h"
#include "headrace/datasets/readers/shards/tar_shards.h"

namespace headrace::internal {

// The members of a shard's samples as fields.
class ShardFields {
 public:
  // These take the options image_field and label_field, or else the option
  // fields.
  static ShardFields OfPair(const TarShardsOptions& options);
  static absl::StatusOr<ShardFields> Parse(const NamedTexts& fields);

  const WantedMembers& wanted() const { return wanted_; }

  // `shards` were opened for wanted(). The digests are of their members' names,
  // and of where they are.
  absl::StatusOr<DatasetPtr> MakeDataset(std::shared_ptr<const ShardSet> shards,
                                         const TarShardsOptions& options,
                                         DatasetInfo info, uint64_t fingerprint,
                                         uint64_t place) const;

 private:
  enum class Format { kImage, kText, kNpy, kInteger };

  struct Field {
    std::string name;
    std::optional<Role> stated;
    Format format;
    size_t position;  // Among the wanted files, or integers.
  };

  absl::Status Add(const std::string& name, const std::string& text);
  std::string EndingsOf(const Field& field) const;

  // `files` has each field's members, and null for an integer.
  absl::StatusOr<std::vector<FieldInfo>> FindRoles(
      absl::Span<const FileListPtr> files, bool strict) const;

  std::vector<Field> fields_;
  WantedMembers wanted_;
};

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_READERS_SHARDS_SHARD_FIELDS_H_
