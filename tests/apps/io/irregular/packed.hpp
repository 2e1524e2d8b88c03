#pragma once

#include <zlib.h>
#include <zstd.h>

#include <string>
#include <vector>

#include "text_fixtures.hpp"

namespace scfree::io::test {

/// `bytes` as gzip, and as zstd.
inline std::vector<std::string> packings(const std::string& bytes) {
  const ScratchFolder folder;
  gzFile gzip = gzopen((folder / "f").c_str(), "wb");
  REQUIRE(gzwrite(gzip, bytes.data(), static_cast<unsigned>(bytes.size())) > 0);
  REQUIRE(gzclose(gzip) == Z_OK);
  std::string zstd(ZSTD_compressBound(bytes.size()), '\0');
  zstd.resize(ZSTD_compress(zstd.data(), zstd.size(), bytes.data(), bytes.size(), 1));
  return {folder.read("f"), zstd};
}

}  // namespace scfree::io::test
