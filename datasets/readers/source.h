// Opens a dataset of any kind from text.

#ifndef HEADRACE_DATASETS_READERS_SOURCE_H_
#define HEADRACE_DATASETS_READERS_SOURCE_H_

#include <string_view>

#include "headrace/core/registry.h"
#include "headrace/core/value.h"
#include "headrace/datasets/dataset.h"
#include "headrace/datasets/reader.h"

namespace headrace {

Registry<Reader>& Readers();

// `source` is KIND:PATH; or a bare path, which is recognised by what it holds;
// or the name of a known dataset, which means its folder in the cache. Nothing
// is downloaded. `args` are the reader's options.
absl::StatusOr<DatasetPtr> OpenSource(std::string_view source,
                                      const Args& args = {});

}  // namespace headrace

#endif  // HEADRACE_DATASETS_READERS_SOURCE_H_
