#ifndef HEADRACE_DATASETS_READERS_ARROW_SOURCES_H_
#define HEADRACE_DATASETS_READERS_ARROW_SOURCES_H_

#include <memory>

#include "headrace/datasets/readers/arrow/arrow.h"
#include "headrace/datasets/readers/arrow/column.h"
#include "headrace/datasets/readers/fields/fields.h"
#include "headrace/datasets/sources/roles.h"

namespace headrace::arrow {

internal::RoleClue ClueOf(const std::shared_ptr<const Table>& table,
                          const Column& column, const RemoteOptions& remote);

// The column as a field of the role and format in `like`.
absl::StatusOr<FieldSourcePtr> SourceOf(std::shared_ptr<const Table> table,
                                        const Column& column,
                                        const FieldInfo& like,
                                        const ArrowOptions& options);

}  // namespace headrace::arrow

#endif  // HEADRACE_DATASETS_READERS_ARROW_SOURCES_H_
