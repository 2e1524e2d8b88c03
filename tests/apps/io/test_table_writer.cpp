#include <sys/resource.h>

#include <csignal>

#include "io/table/table_writer.hpp"
#include "table_fixtures.hpp"

namespace scfree::io::test {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;

template <class T>
std::string written(std::string_view name, const Names& names, const std::vector<T>& values) {
  const ScratchFolder folder;
  write_table<T>(folder / name, names, values);
  CHECK(folder.files().size() == 1);
  return folder.read(name);
}

/// What numpy.save writes before a small array.
std::string numpy_header(std::string dictionary) {
  dictionary.resize(117, ' ');
  return "\x93NUMPY\x01\x00\x76\x00"s + dictionary + '\n';
}

/// While it lives, writes past `bytes` in any file fail as they do on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : old_handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    ::getrlimit(RLIMIT_FSIZE, &old_limit_);
    const rlimit limit = {bytes, old_limit_.rlim_max};
    ::setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() {
    ::setrlimit(RLIMIT_FSIZE, &old_limit_);
    std::signal(SIGXFSZ, old_handler_);
  }

 private:
  void (*old_handler_)(int);
  rlimit old_limit_{};
};

TEST_CASE("writer: text has one header row and the shortest numbers") {
  CHECK(written<double>("a.csv", {"x", "y"}, {0.1, -2, 1e300, 1.0 / 3}) ==
        "x,y\n0.1,-2\n1e+300,0.3333333333333333\n");
  CHECK(written<float>("a.TSV", {"x", "y"}, {0.1F, 3}) == "x\ty\n0.1\t3\n");
  CHECK(written<std::int32_t>("a.csv", {"label"}, {0, -2147483647}) == "label\n0\n-2147483647\n");
  CHECK(written<float>("a.csv", {"#a", "b,c", "d\"e", "f\ng", "h i"}, {}) ==
        "\"#a\",\"b,c\",\"d\"\"e\",\"f\ng\",h i\n");
}

TEST_CASE("writer: text longer than a buffer is whole") {
  std::string expected = "a,b,c\n";
  std::vector<std::int32_t> values;
  for (int i = 0; i < 150'000; ++i) {
    values.push_back(i);
    expected += std::to_string(i) + (i % 3 == 2 ? '\n' : ',');
  }
  CHECK((written("a.csv", {"a", "b", "c"}, values) == expected));
}

TEST_CASE("writer: .npy has NumPy's bytes") {
  CHECK(written<std::int32_t>("a.npy", {"label"}, {1, 258}) ==
        numpy_header("{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }") +
            "\1\0\0\0\2\1\0\0"s);
  CHECK(written<float>("a.npy", {"x"}, {-2.5}) ==
        numpy_header("{'descr': '<f4', 'fortran_order': False, 'shape': (1, 1), }") +
            "\0\0\x20\xc0"s);
}

TEST_CASE("writer: pieces make one file, which appears at commit") {
  const ScratchFolder folder;
  for (const char* name : {"a.csv", "a.npy"}) {
    TableWriter<double> writer(folder / name, Names{"x", "y"}, 3);
    for (const Values& piece : {Values{1, 2}, Values{}, Values{3, 4, 5, 6}}) writer.append(piece);
    CHECK(!fs::exists(folder / name));
    writer.commit();
    CHECK_THROWS_AS(writer.append(Values{7, 8}), Error);
  }
  CHECK(folder.read("a.csv") == "x,y\n1,2\n3,4\n5,6\n");
  CHECK(folder.read("a.npy") ==
        numpy_header("{'descr': '<f8', 'fortran_order': False, 'shape': (3, 2), }") +
            bytes_of(Values{1, 2, 3, 4, 5, 6}));
}

TEST_CASE("writer: too few rows, too many, or a failed piece leave no file") {
  const ScratchFolder folder;
  for (const int rows : {999, 1001}) {
    TableWriter<double> writer(folder / "a.csv", Names{"x"}, 1000);
    writer.append(Values(rows));
    CHECK_THROWS_AS(writer.commit(), Error);
  }
  {
    TableWriter<double> writer(folder / "a.npy", Names{"x"}, 1000);
    try {
      const FileSizeLimit limit(1000);
      writer.append(Values(1000));
    } catch (const Error&) {
      CHECK_THROWS_AS(writer.append(Values(1000)), Error);
    }
    CHECK_THROWS_AS(writer.commit(), Error);
  }
  CHECK(folder.files().empty());
}

TEST_CASE("writer: a bad path is refused before any work") {
  const ScratchFolder folder;
  const auto refusal = [](const fs::path& path) -> std::string {
    try {
      check_table_output(path);
    } catch (const InputError& error) {
      return error.what();
    }
    return "";
  };
  fs::create_directory(folder / "folder.csv");
  check_says(refusal(folder / "a.xlsx"), ".csv, .tsv or .npy");
  check_says(refusal(folder / "absent/a.csv"), "there is no folder");
  check_says(refusal(folder / "folder.csv"), "this is a folder");
  CHECK(refusal(folder / "a.csv").empty());
  CHECK_THROWS_AS(write_table<double>(folder / "a.csv", Names{"x", "y"}, Values{1}), Error);
  CHECK(folder.files().size() == 1);
}

TEST_CASE("writer: a failed write leaves the old file and nothing else") {
  for (const char* name : {"a.csv", "a.npy"}) {
    const ScratchFolder folder;
    const fs::path path = folder.write(name, "old");
    std::string message;
    try {
      const FileSizeLimit limit(1000);
      write_table<double>(path, Names{"x"}, Values(1000, 0.5));
    } catch (const Error& error) {
      CHECK(dynamic_cast<const InputError*>(&error) == nullptr);
      message = error.what();
    }
    check_says(message, name + ": cannot write it"s);
    CHECK(folder.read(name) == "old");
    CHECK(folder.files().size() == 1);
  }
}

TEST_CASE("writer: a replaced file keeps its permissions and the links to it") {
  const ScratchFolder folder;
  constexpr auto permissions = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder.write("a.csv", "old"), permissions);
  fs::create_symlink("a.csv", folder / "link.csv");
  write_table<double>(folder / "link.csv", Names{"x"}, Values{1});
  CHECK(folder.read("a.csv") == "x\n1\n");
  CHECK(fs::is_symlink(folder / "link.csv"));
  CHECK(fs::status(folder / "a.csv").permissions() == permissions);
}

}  // namespace
}  // namespace scfree::io::test
