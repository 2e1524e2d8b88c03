// What scfree moldyn makes of all that a file says.
#include <cmath>

#include "program.hpp"

namespace scfree::test {
namespace {

using Json = nlohmann::json;

doctest::Approx within(double share, double value) {
  return doctest::Approx(value).epsilon(share).scale(0);
}

/// Of two atoms that are 1.5 apart, as those of `lammps` and `extended` are.
doctest::Approx pair_energy(double epsilon, double sigma) {
  return within(1e-12, 4 * epsilon * (std::pow(sigma / 1.5, 12) - std::pow(sigma / 1.5, 6)));
}

std::string lammps(const std::string& sections, int second_type = 1) {
  return fmt::format(
      "two atoms\n\n2 atoms\n2 atom types\n0 20 xlo xhi\n0 20 ylo yhi\n0 20 zlo zhi\n\n"
      "Atoms # atomic\n\n1 1 1 1 1\n2 {} 2.5 1 1\n\n{}",
      second_type, sections);
}

std::string extended(const std::string& properties, const std::string& first,
                     const std::string& second) {
  return fmt::format(
      "2\nLattice=\"20 0 0 0 20 0 0 0 20\" Properties=pos:R:3{}\n1 1 1 {}\n2.5 1 1 {}\n",
      properties, first, second);
}

constexpr const char* argon = R"(argon, units = real

3 atoms
1 atom types
0 20 xlo xhi
0 20 ylo yhi
0 20 zlo zhi

Masses

1 39.948

Pair Coeffs # lj/cut

1 0.238 3.405

Atoms # atomic

1 1 1 1 1
2 1 4.8 1 1
3 1 2 17.5 2

Velocities

1 0.001 0 0
2 -0.002 0.001 0
3 0 0 0.0015
)";

/// LAMMPS's values for `argon` after 50 steps of 10 fs, with a cutoff of 8.5125 Å.
void check_argon(const Json& result, double share) {
  CHECK(result["potential_energy"] == within(share, -0.520691106630874));
  CHECK(result["kinetic_energy"] == within(share, 0.308463015706272));
  CHECK(result["temperature"] == within(share, 51.7414747219924));
  CHECK(result["pressure"] == within(share, -3.30801108818839));
}

class AtomFiles : public Shell {
 public:
  Outcome moldyn(const std::string& text, const std::string& flags = "") const {
    write("f", text);
    return run("scfree moldyn f --json " + flags);
  }

  Json potential(const std::string& text, const std::string& flags = "") const {
    return moldyn(text, flags).json()["potential_energy"];
  }

  void check_refused(const std::string& text, const std::string& flags,
                     std::initializer_list<std::string> parts) const {
    write("f", text);
    check_fails("scfree moldyn f " + flags, 2, parts);
  }

 private:
  ScopedVariable device_{"SCFREE_DEVICE", "cpu"};
  ScopedVariable threads_{"SCFREE_CPU_THREADS", "1"};
};

TEST_CASE_FIXTURE(AtomFiles, "moldyn takes the file's coefficients and mass, or the flags'") {
  const std::string file = lammps("Masses\n1 8\n2 5\nPair Coeffs # lj/cut\n1 2.0 1.2\n2 7 7\n");
  const Json result = moldyn(file).json();
  CHECK(result["potential_energy"] == within(1e-6, -1.547396));
  CHECK(result["mass"] == 8);
  CHECK(result["cutoff"] == 3);
  CHECK(result["dt"] == within(1e-12, 0.005 * 1.2 * 2));
  CHECK(potential(file, "--epsilon 3") == pair_energy(3, 1.2));
  CHECK(potential(lammps(""), "--sigma 1.4") == pair_energy(1, 1.4));

  const std::string cut = lammps("PairIJ Coeffs # lj/cut\n1 1 2 1.2 1.4\n");
  const Outcome apart = moldyn(cut);
  CHECK(apart.json()["potential_energy"] == 0);
  check_has(apart.errors, {"no two atoms are within the cutoff, 1.4"});
  CHECK(potential(cut, "--cutoff 2") == pair_energy(2, 1.2));
  check_refused(lammps("Pair Coeffs\n1 0 1\n"), "", {"epsilon is 0", "--epsilon"});
  check_refused(file, "--mass 0", {"--mass must be above 0"});
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn follows LAMMPS in real units, and goes on from its output") {
  check_argon(moldyn(argon, "--dt 10 --steps 50").json(), 1e-10);
  check_argon(moldyn(argon, "--dt 10 --steps 50 --precision f32").json(), 1e-3);
  CHECK(moldyn(argon, "--dt 10 --steps 20 -o out.xyz").errors.empty());
  check_has(read("out.xyz"), {":velo:R:3:type:I:1:masses:R:1 ", "\nX ", " 1 39.948\n"});
  check_argon(run("scfree moldyn out.xyz --dt 10 --steps 30 --json").json(), 1e-10);

  const Json warm = moldyn(argon, "--temperature 90").json();
  CHECK(warm["temperature"] == within(1e-12, 90));
  CHECK(warm["kinetic_energy"] == within(1e-4, 3 * 90 * 8.31446 / 4184));
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn asks for the units that a file leaves open") {
  const std::string untitled = std::string(argon).erase(0, std::string_view(argon).find('\n'));
  check_refused(untitled, "", {"velocities", "--units real"});
  check_argon(moldyn(untitled, "--units real --dt 10 --steps 50").json(), 1e-10);
  CHECK(moldyn(untitled, "--units lj -o out.xyz").json()["kinetic_energy"] ==
        within(1e-12, 39.948 / 2 * 8.25e-6));
  CHECK(run("scfree moldyn out.xyz --json").json()["units"] == "lj");
  check_refused("units = furlongs" + untitled, "", {"\"furlongs\"", "--units"});
  check_refused(lammps("Masses\n1 63.5\n"), "--units metal", {"pass --epsilon X --sigma X\n"});
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn refuses lengths that do not suit the default sigma") {
  const std::string angstroms = "2\n\nAr 0 0 0\nAr 3.8 0 0\n";
  check_refused(angstroms, "--box 20", {"ångströms", "--sigma"});
  check_refused(angstroms, "--box 20 --cutoff 8.5", {"ångströms", "--sigma"});
  CHECK(potential(angstroms, "--box 20 --sigma 3.405 --epsilon 0.0103") == within(1e-3, -0.010287));
  CHECK(potential(angstroms, "--box 20 --sigma 1") == 0);
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn's example scales with the model") {
  const std::string line = "scfree moldyn --generate 3 --json ";
  const Json reduced = run(line).json();
  const Json scaled = run(line + "--epsilon 4 --sigma 0.5 --mass 16").json();
  for (const char* key : {"potential_energy", "kinetic_energy", "temperature"})
    CHECK(scaled[key] == within(1e-12, 4 * reduced[key].get<double>()));
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn treats unlike atoms alike only when it is told to") {
  const std::string unlike = lammps("Masses\n1 1\n2 4\nPair Coeffs\n1 2 1.2\n2 2 1.3\n", 2);
  check_refused(unlike, "", {"sigma (1.2 to 1.3) and mass (1 to 4)", "pass --sigma X --mass X"});
  CHECK(potential(unlike, "--sigma 1.1 --mass 2") == pair_energy(2, 1.1));
  CHECK(potential(lammps("Masses\n1 4\n2 4\nPair Coeffs\n1 2 1.2\n2 2 1.2\n", 2)) ==
        pair_energy(2, 1.2));
  check_refused(lammps("PairIJ Coeffs\n1 1 2 1\n1 2 3 1\n2 2 2 1\n", 2), "", {"epsilon (2 to 3)"});

  const std::string mixed = extended(":species:S:1", "Ar", "Ne");
  check_refused(mixed, "--sigma 1",
                {R"(2 species ("Ar", "Ne") with no epsilon or mass)", "--ignore species"});
  CHECK(potential(mixed, "--ignore species -o out.xyz") == pair_energy(1, 1));
  CHECK(potential(read("out.xyz")) == pair_energy(1, 1));
  CHECK(potential(mixed, "--epsilon 2 --sigma 1 --mass 1") == pair_energy(2, 1));
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn refuses other forces by name, with the flag that drops them") {
  const std::string morse = lammps("Pair Coeffs # morse\n1 2 1.2 3\n");
  check_refused(morse, "--sigma 1", {"\"morse\"", "--epsilon X --sigma X"});
  CHECK(potential(morse, "--epsilon 2 --sigma 1") == pair_energy(2, 1));

  const std::string bonded = lammps("Bonds\n1 1 1 2\nAngles\n1 1 1 2 1\n");
  check_refused(bonded, "", {"has bonds and angles", "--ignore bonds,angles"});
  check_refused(bonded, "--ignore bonds", {"has angles, but", "--ignore angles"});
  check_refused(bonded, "--ignore all", {"--ignore takes bonds", "\"all\""});
  CHECK(potential(bonded, "--ignore angles --ignore bonds") == pair_energy(1, 1));
  const std::string ions = extended(":charge:R:1", "1", "-1");
  check_refused(ions, "", {"--ignore charges"});
  CHECK(potential(ions, "--ignore charges") == pair_energy(1, 1));
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn takes momenta, once it knows the mass") {
  const auto kinetic = [&](const std::string& text, const std::string& flags) {
    return moldyn(text, flags).json()["kinetic_energy"];
  };
  CHECK(kinetic(extended(":momenta:R:3:masses:R:1", "6 0 0 4", "0 2 0 4"), "") == within(1e-12, 5));
  const std::string massless = extended(":momenta:R:3", "6 0 0", "0 2 0");
  check_refused(massless, "", {"momenta but no masses", "--mass"});
  CHECK(kinetic(massless, "--mass 10 --epsilon 1 --sigma 3 --units metal") == within(1e-12, 2));
  CHECK(kinetic(massless, "--ignore momenta") == 0);

  const std::string both = extended(":momenta:R:3:velo:R:3", "6 0 0 1 0 0", "0 2 0 0 0 0");
  check_refused(both, "--mass 2", {"--ignore velocities or --ignore momenta"});
  CHECK(kinetic(both, "--mass 2 --ignore velocities") == within(1e-12, 10));
  CHECK(kinetic(both, "--mass 2 --ignore momenta") == within(1e-12, 1));
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn's flags choose a frame, a style and an encoding") {
  const std::string frames = "1\n\nAr 0 0 0\n" + extended("", "", "");
  check_refused(frames, "", {"f:4", "--frame"});
  check_refused(frames, "--frame 0", {"--frame must be"});
  CHECK(moldyn(frames, "--frame 1 --box 9").json()["atoms"] == 1);
  CHECK(potential(frames, "--frame last") == pair_energy(1, 1));

  const std::string six = "t\n2 atoms\nAtoms\n1 1 1 0 0 0\n2 1 1 1.5 0 0\n";
  check_refused(six, "--box 9 --atom-style charge", {"--ignore charges"});
  CHECK(potential(six, "--box 9 --atom-style molecular") == pair_energy(1, 1));

  const std::string named = extended(":species:S:1", "\xe9", "\xe9");
  check_refused(named, "", {"f:3", "--encoding"});
  CHECK(potential(named, "--encoding windows-1252 -o out.xyz") == pair_energy(1, 1));
  check_has(read("out.xyz"), {":type:S:1", " é\n"});
}

TEST_CASE_FIXTURE(AtomFiles, "moldyn goes on from what release 0.1 wrote") {
  const Outcome outcome = moldyn(R"(2
Lattice="9 0 0 0 9 0 0 0 9" pbc="T T T" Properties=species:S:1:pos:R:3:velo:R:3
1 1.0014501808125407 1 1 0.05811653889343366 0 0
2 2.498549819187459 1 1 -0.05811653889343366 0 0
)",
                                 "-o out.xyz");
  CHECK(outcome.errors.empty());
  // These are what it reported.
  CHECK(outcome.json()["potential_energy"] == within(1e-14, -0.3237139383444181));
  CHECK(outcome.json()["kinetic_energy"] == within(1e-14, 0.0033775320929519876));
  check_has(read("out.xyz"),
            {"\nX 1.0014501808125407 1 1 0.05811653889343366 0 0 1\n", " 0 0 2\n"});
}

TEST_SUITE("launched" * doctest::skip()) {
  TEST_CASE_FIXTURE(AtomFiles, "3 ranks follow LAMMPS in real units, and refuse as one does") {
    write("f", argon);
    check_argon(run(on_ranks(3, "scfree moldyn f --dt 10 --steps 50 --json")).json(), 1e-10);
    write("f", "2\n\nAr 0 0 0\nAr 3.8 0 0\n");
    const Outcome outcome = run(on_ranks(3, "scfree moldyn f --box 20"));
    CHECK(outcome.status == 2);
    CHECK_MESSAGE(occurrences(outcome.errors, "ångströms") == 1, outcome.errors);
  }
}

}  // namespace
}  // namespace scfree::test
