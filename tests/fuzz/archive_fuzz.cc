#include "absl/log/absl_check.h"
#include "headrace/datasets/codecs/archive/stored_file.h"
#include "headrace/tests/fuzz/fuzz_target.h"
#include "headrace/tests/fuzz/helpers.h"
#include "headrace/tests/support/archives.h"

namespace headrace::fuzz {

// Tar, zip and gzip. A member must read the same whole as streamed.
bool Run(std::string_view input) {
  const absl::StatusOr<std::vector<StoredFile>> members =
      StoredFile(InMemory(input)).Members();
  if (!members.ok()) return false;
  for (const StoredFile& member : absl::MakeSpan(*members).subspan(0, 8)) {
    const absl::StatusOr<InputFile> whole = member.Open();
    const absl::StatusOr<StreamPtr> stream = member.Stream();
    if (!whole.ok() || !stream.ok()) return false;
    const absl::StatusOr<std::string> streamed =
        (*stream)->Peek(whole->size() + 1);
    if (!streamed.ok()) return false;
    // A stream cannot open a zip that lies within another wrapping.
    ABSL_CHECK(streamed->starts_with("PK") ||
               *streamed == AsText(*whole->ReadAll()));
  }
  return true;
}

std::vector<std::string> Seeds() {
  const test::Members files = {
      {"d/a", "some text, some text"},
      {std::string(120, 'n'), test::Gzip("one") + test::Gzip("two")}};
  const std::string extended =
      test::TarEntry("x", "12 path=d/b\n10 size=2\n", 'x') +
      test::TarEntry("b", "12") + test::TarEntry("c", "", '1', "d/b") +
      test::TarEntry("x", "25 GNU.sparse.name=d/._s\n", 'x') +
      test::TarEntry("s", "1", 'S') + test::Tar({});
  using enum test::ZipStyle;
  return {test::Tar(files),
          extended,
          test::Gzip(extended),
          test::Zip(files, kStored),
          test::Zip(files, kDeflated),
          test::Zip(files, kZip64)};
}

}  // namespace headrace::fuzz
