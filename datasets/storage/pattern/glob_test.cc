#include "headrace/datasets/storage/pattern/glob.h"

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace::internal {
namespace {

namespace fs = std::filesystem;

const char* const kFiles[] = {"a.x",       "b.y",     ".c.x",      "d/e.x",
                              "d/f/g.x",   "h.x/i.y", ".j/k.x",    "[l]/m.x",
                              "Thumbs.db", "d-n.x",   "@eaDir/o.x"};

std::string Below(const fs::path& root, const FoundFiles& found) {
  return absl::StrJoin(found.files, " ",
                       [&](std::string* out, const FoundFile& file) {
                         *out += file.name.substr(root.native().size() + 1);
                       });
}

TEST(Glob, AWalkAndAListingGiveTheSameFiles) {
  const fs::path root = test::ScratchFolder();
  std::vector<std::string> listing = {root / "d/"};
  for (const char* name : kFiles) {
    fs::create_directories((root / name).parent_path());
    test::WriteBytes(root / name, "");
    listing.push_back(root / name);
  }
  fs::create_directory_symlink(root / "d", root / "d/f/loop");
  const struct {
    const char* pattern;
    bool recursive;
    const char* expected;
  } cases[] = {
      {"", false, "a.x b.y d-n.x"},
      {"d", false, "d/e.x"},
      {"d/", true, "d/e.x d/f/g.x"},
      {"*.x", true, "a.x d-n.x h.x/i.y"},
      {"**/*.x", false, "[l]/m.x a.x d-n.x d/e.x d/f/g.x h.x/i.y"},
      {"d/**/**/g.?", false, "d/f/g.x"},
      {"d/**", false, "d/e.x d/f/g.x"},
      {"*/f/*", false, "d/f/g.x"},
      {".*.x", false, ".c.x"},
      {"[ab].*", false, "a.x b.y"},
      {"[l]/*.x", false, "[l]/m.x"},
      {"[l]", false, "[l]/m.x"},
      {"none/*", false, ""},
  };
  for (const auto& [pattern, recursive, expected] : cases) {
    const std::string whole = root / pattern;
    EXPECT_EQ(Below(root, test::Must(FindFiles(whole, recursive,
                                               **Storage::For({}, {})))),
              expected)
        << pattern;
    EXPECT_EQ(Below(root, SelectFiles(Glob(whole, recursive), listing)),
              expected)
        << pattern;
  }
}

TEST(Glob, ManyDoubleStarsDoNotBacktrack) {
  std::string pattern, path;
  for (int i = 0; i < 200; ++i) {
    pattern += "**/a/";
    path += "a/a/";
  }
  EXPECT_EQ(Glob(pattern + "b", false).MatchFile(path + "c"),
            Glob::Match::kNone);
  EXPECT_EQ(Glob(pattern + "c", false).MatchFile(path + "c"),
            Glob::Match::kWhole);
}

}  // namespace
}  // namespace headrace::internal
