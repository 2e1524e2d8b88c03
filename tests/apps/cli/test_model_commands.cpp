// From a table to labels that join back: standardizing, a range of k, and models.
#include <cmath>
#include <numbers>

#include "tables.hpp"

namespace scfree::test {
namespace {

using doctest::Approx;

/// Two groups, which differ in `share`. The noise in `pay` hides them unless it is standardized.
constexpr std::string_view staff =
    "id,hired,share,pay\n007,2020-01-01,0,1000\n8,2020-02-01,1,1000\n9,2020-03-01,,2000\n,,,\n"
    "10,2020-04-01,0,4000\n11,2020-05-01,1,4000\n12,2020-06-01,0,2000\n13,2020-07-01,1,2000\n"
    "14,2020-08-01,0,3000\n15,2020-09-01,1,3000\n";
constexpr std::string_view staff_labels =
    "id,label\n007,0\n8,1\n9,-1\n,-1\n10,0\n11,1\n12,0\n13,1\n14,0\n15,1\n";

constexpr const char* table_workers[]{"--device cpu", "--device fused --cpu-threads 0",
                                      "--device discrete --cpu-threads 0",
                                      "--device discrete --scheduler static-even"};

TEST_CASE_FIXTURE(
    Shell, "standardized clusters are in the file's units, and their model labels new rows") {
  write("staff.csv", staff);
  write("start.csv", "share,pay\n0.25,2000\n0.75,2000\n");
  write("new.csv", "pay;note;share;id\n900;a;0,9;x\n9000;b;0,1;=y\n");
  const std::string fit = "scfree kmeans staff.csv --missing drop --id id --init start.csv --json ";
  check_has(run(fit + "--device cpu").errors,
            {"\"pay\" has nearly all the variance", "--standardize"});
  for (const std::string workers : table_workers) {
    INFO(workers);
    const Json result =
        run(fmt::format("{} --standardize -o labels.csv --save model.json {}", fit, workers))
            .json();
    check_same(result["centers"], {{0.0, 2500.0}, {1.0, 2500.0}}, 1e-14);
    check_same(result["scale"], {0.5, std::sqrt(1'250'000.0)}, 1e-14);
    CHECK(result["sse"] == Approx(8));
    CHECK((total_of(result, "opencl", "tasks") > 0) == (workers != "--device cpu"));
    CHECK(read("labels.csv") == staff_labels);
    CHECK(run("scfree apply model.json new.csv --id id -o new-labels.csv " + workers).status == 0);
    CHECK(read("new-labels.csv") == "id,label\nx,1\n'=y,0\n");
  }
}

TEST_CASE_FIXTURE(Shell,
                  "standardizing is accurate far from the origin, and at the ends of f32's range") {
  write("data.csv", "a,b,c,d\n16777212,1e-30,3e30,7\n16777213,2e-30,-3e30,7\n16777215,6e-30,0,7\n");
  const Json result =
      run("scfree kmeans data.csv -k 1 --standardize --precision f32 --device cpu --json").json();
  CHECK(result["mean"][0].get<double>() - 16777212 == Approx(4.0 / 3));
  const std::vector<double> scale = result["scale"];
  CHECK(scale[0] == Approx(std::sqrt(14.0) / 3));
  CHECK(scale[1] * 1e30 == Approx(std::sqrt(14.0 / 3)));
  CHECK(scale[2] / 1e30 == Approx(std::sqrt(6.0)));
  CHECK(scale[3] == 1);
  CHECK(result["sse"] == Approx(9));
}

TEST_CASE_FIXTURE(Shell, "a standardized mixture is that of the file's own values") {
  write("data.csv", "x,y\n0,0\n2,2000\n0,1000\n2,1000\n");
  const Json full =
      run("scfree em data.csv -k 1 --standardize --regularization 0 --device cpu --json").json();
  check_same(full["means"], {{1.0, 1000.0}}, 1e-12);
  check_same(full["covariances"], Json::parse("[[[1.0, 500.0], [500.0, 500000.0]]]"), 1e-12);
  const double likelihood = -4 * (std::log(1000 * std::numbers::pi) + 1);
  CHECK(full["log_likelihood"] == Approx(likelihood));
  CHECK(full["bic"] == Approx(5 * std::log(4) - 2 * likelihood));
}

TEST_CASE_FIXTURE(Shell,
                  "the default regularization follows small columns, and a given one does not") {
  write("small.csv", "x\n0e-4\n1e-4\n2e-4\n10e-4\n11e-4\n12e-4\n");
  std::vector<std::vector<double>> means =
      run("scfree em small.csv -k 2 --device cpu --json").json()["means"];
  std::ranges::sort(means);
  CHECK(means[0][0] * 1e4 == Approx(1));
  CHECK(means[1][0] * 1e4 == Approx(11));
  const Json given =
      run("scfree em small.csv -k 1 --regularization 1e-6 --device cpu --json").json();
  CHECK(given["covariances"][0][0][0].get<double>() * 1e8 == Approx(154.0 / 6 + 100));
}

TEST_CASE_FIXTURE(Shell, "a range of k keeps the best silhouette, or the least BIC") {
  write("data.csv", "x\n0\n1\n10\n11\n30\n31\n");
  const double silhouette = (1 - 1 / 10.5) / 3 + (1 - 1 / 9.5) / 3 + (2 - 1 / 19.5 - 1 / 20.5) / 6;
  for (const std::string workers : table_workers) {
    INFO(workers);
    const Json result = run("scfree kmeans data.csv -k 1-6 --json " + workers).json();
    CHECK(result["k"] == 3);
    REQUIRE(result["candidates"].size() == 6);
    CHECK(result["candidates"][0]["silhouette"].is_null());
    check_same(result["candidates"][2], {{"k", 3}, {"silhouette", silhouette}, {"sse", 1.5}},
               1e-13);
    CHECK(result["candidates"][5]["silhouette"] == 0);
  }
  const Json mixture = run("scfree em data.csv -k 1-3 --device cpu --json").json();
  CHECK(mixture["k"] == 3);
  CHECK(mixture["candidates"][2]["bic"] ==
        Approx(8 * std::log(6) + 12 * std::log(3) + 6 * (std::log(std::numbers::pi / 2) + 1)));
  check_has(run("scfree kmeans data.csv -k 2-4 --device cpu").output,
            {"k = 3 has the highest silhouette"});
  check_fails("scfree kmeans data.csv -k 2-7", 2, {"7 clusters of 6 rows"});
  check_fails("scfree kmeans data.csv -k 3-2", 2, {"the end of -k", "from 3"});
  check_fails("scfree kmeans data.csv -k 2-3 --init data.csv", 2, {"cannot be a range"});
}

TEST_CASE_FIXTURE(Shell, "pca keeps a share of the variance, and draws and lines up its scores") {
  write("a.csv", "x,y\n13,24\n7,16\n,\n");
  write("b.csv", "y,x\n19.25,11\n20.75,9\n");
  const std::string pca = "gzip -kf b.csv && scfree pca a.csv b.csv.gz --device cpu --json ";
  CHECK(run(pca + "--components 0.95").json()["eigenvalues"].size() == 2);
  CHECK(run(pca + "--components 0.94 -o scores.csv --scores-plot scores.svg")
            .json()["eigenvalues"]
            .size() == 1);
  CHECK(occurrences(read("scores.csv"), "\n") == 6);
  check_has(read("scores.csv"), {"\n\"\"\n"});
  check_has(read("scores.svg"), {"principal component 1 (94.1% of the variance)"});
  check_fails("scfree pca a.csv --components 1.5", 2, {"a share between 0 and 1"});
  check_fails("scfree pca a.csv b.csv -o b.csv", 2, {"is an input"});
}

TEST_CASE_FIXTURE(Blobs, "a saved model gives the rows that it was fitted to the same results") {
  write_blobs("data.bin", 70'000, 3);
  for (const char* fit : {"kmeans -k 5", "kmeans -k 5 --standardize", "em -k 3 --standardize",
                          "em -k 3 --covariance diag", "pca -k 2 --standardize"}) {
    INFO(fit);
    constexpr std::string_view input = "data.bin --raw f32:3 --device cpu";
    CHECK(run(fmt::format("scfree {0} {1} -o fitted.npy --save m.json && scfree apply m.json {1} "
                          "-o applied.npy",
                          fit, input))
              .status == 0);
    CHECK((read("fitted.npy") == read("applied.npy")));
  }
}

TEST_CASE_FIXTURE(Shell, "the models of every format still apply") {
  write("new.csv", "pay,share\n3000,1\n1000,0\n");
  const auto applied = [&](const char* model) {
    const Outcome outcome = run(fmt::format("scfree apply '{}/{}' new.csv -o out.csv --device cpu",
                                            SCFREE_STORED_MODELS, model));
    CHECK_MESSAGE(outcome.status == 0, outcome.errors);
    return read("out.csv");
  };
  CHECK(applied("format-1-kmeans.json") == "label\n1\n0\n");
  CHECK(applied("format-1-em.json") == "label\n1\n0\n");
  CHECK(applied("format-1-pca.json") == "PC1\n500\n-1500\n");
}

TEST_CASE_FIXTURE(Shell, "apply refuses a model or a table that does not fit, by cause") {
  write("data.csv", "x,y\n1,2\n");
  const auto check_model = [&](const std::string& rest, const std::string& cause) {
    write("m.json", R"({"model": "kmeans", "precision": "f64", )" + rest);
    check_fails("scfree apply m.json data.csv -o out.csv --device cpu", 2, {cause});
  };
  check_model(R"("format": 2})", "has format 2, and this release reads up to 1");
  check_model(R"("format": 1, "columns": ["x"]})", "lacks \"centers\"");
  check_model(R"("format": 1, "columns": ["x", "y"], "centers": [[1, 2], [3]]})",
              "\"centers\" must be 2 x 2 numbers");
  check_model(R"("format": 1, "columns": ["x"], "centers": [[1]], "mean": [0], "scale": [0]})",
              "\"scale\" must be positive");
  check_model(R"("format": 1, "columns": ["x", "z"], "centers": [[1, 2]]})",
              "lacks the column \"z\"");
  check_model(R"("format": 1, )", "this is no model");
  check_fails("scfree apply data.csv m.json -o out.csv --device cpu", 2,
              {"comes before the tables"});
  check_fails("scfree apply m.json data.csv", 2, {"-o labels.csv"});
  check_fails("scfree kmeans data.csv -k 1 --save model.txt", 2, {"--save", ".json"});
  CHECK(files().size() == 2);

  write(
      "m.json",
      R"({"format": 1, "model": "kmeans", "precision": "f64", "columns": ["u", "v"], "centers": [[1, 2], [2, 1]]})");
  CHECK(run("scfree apply m.json data.csv --columns y,x -o out.csv --device cpu").status == 0);
  CHECK(read("out.csv") == "label\n1\n");
  write("gaps.csv", "id,u,v\n@a,NA,2\n");
  check_has(
      run("scfree apply m.json gaps.csv --missing drop --id id -o out.csv --device cpu").errors,
      {"an apostrophe"});
  CHECK(read("out.csv") == "id,label\n'@a,-1\n");
  check_fails("scfree apply m.json data.csv --columns x -o out.csv --device cpu", 2,
              {"needs 2 columns"});
}

}  // namespace
}  // namespace scfree::test
