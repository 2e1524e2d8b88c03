#include <bit>
#include <cmath>
#include <random>

#include "io/atoms/particles.hpp"
#include "packed.hpp"
#include "text_fixtures.hpp"

namespace scfree::io::test {
namespace {

using Values = std::vector<double>;
using Names = std::vector<std::string>;

/// The same two atoms in each format.
constexpr const char* extended = R"(2
note="a \"Lattice=1\" b" flag Properties=velo:R:3:id:I:1:pos:R:3:species:S:1 Lattice="4 0 0 0 5 0 0 0 6" pbc="T T T"
0.1 0.2 0.3 1 1 2 3 1
-1 -2 -3d0 2 4.5 -4.5 0.5 1
)";

constexpr const char* lammps = R"(9 atoms in the title are not counted

2 atoms # two
1 atom types
-2 2 xlo xhi
0 5 ylo yhi
0 6 zlo zhi
0 0 0 xy xz yz

Masses

1 1.0 # Ar

Pair Coeffs # lj/cut

1 1 1

Atoms # atomic

70 1 0.5 0.5 0.5 1 -1 0
3 1 1 2 3

Velocities

70 -1 -2 -3
3 0.1 0.2 0.3
)";

void read_any_atoms(const Path& path) { read_atoms(path); }

Atoms atoms_of(std::string_view text, const AtomOptions& options = {}) {
  return read_atoms(ScratchFolder().write("f", text), options);
}

std::string lammps_with(const std::string& section) {
  return "title\n2 atoms\n2 atom types\n0 4 xlo xhi\n0 5 ylo yhi\n0 6 zlo zhi\n" + section;
}

void check_pair(const std::string& text) {
  CAPTURE(text);
  const Atoms atoms = atoms_of(text);
  CHECK(atoms.positions == Values{1, 2, 3, 4.5, -4.5, 0.5});
  CHECK(atoms.velocities == Values{0.1, 0.2, 0.3, -1, -2, -3});
  CHECK(atoms.species_names == Names{"1"});
  CHECK(atoms.species == std::vector{0, 0});
  CHECK(atoms.box == std::array<double, 3>{4, 5, 6});
  CHECK(atoms.omissions.empty());
}

Names omitted_from(std::string_view text) {
  Names names;
  for (const Omission& omission : atoms_of(text).omissions) names.push_back(omission.name);
  return names;
}

Values range_of(const Stated& stated) {
  return stated.is_given() ? Values{stated.least, stated.most} : Values{};
}

TEST_CASE("each format gives the same atoms, however it is saved") {
  for (const std::string& text : respellings(extended)) check_pair(text);
  for (const std::string& text : respellings(with(lammps, "9 atoms in", "Atoms in"))) {
    check_pair(text);
  }
  check_pair(lammps);
  for (const char* text : {extended, lammps}) {
    for (const std::string& packed : packings(text)) check_pair(packed);
  }
  check_pair(with(extended, "=\"4 0 0 0 5 0 0 0 6\"", " = [[4, 0, 0], [3e-16, 5, 0], [0, 0, 6]]"));
  check_pair(with(extended, "velo", "velocities"));
  check_pair(with(lammps, "-2 2 xlo xhi", "4 0 0 avec"));
}

TEST_CASE("plain XYZ has any comment, and no box") {
  for (const std::string comment : {"", "5 atoms", "it's fcc, lattice = 5.26 \"", "= [="}) {
    const Atoms atoms = atoms_of("2\n" + comment + "\nAr 1 2 3\nAr\t4\t5\t6\n");
    CHECK(atoms.positions == Values{1, 2, 3, 4, 5, 6});
    CHECK((!atoms.box && atoms.velocities.empty() && atoms.omissions.empty()));
  }
}

TEST_CASE("a LAMMPS atom style comes from its comment or its columns") {
  for (const char* section :
       {"Atoms\n2 1 4 5 6\n1 2 1 2 3", "Atoms # id type x y z\n2 1 0 0 0 1 1 1\n1 2 1 2 3 0 0 0",
        "Atoms # charge\n2 1 1 4 5 6\n1 2 1 1 2 3", "Atoms\n2 1 1 4 5 6\n1 2 -1 1 2 3",
        "Atoms\n2 1 1 4 5 6\n1 3 2 1 2 3", "Atoms # bond/kk\n2 9 1 4 5 6\n1 9 2 1 2 3",
        "Atoms\n2 9 1 0.5 4 5 6\n1 9 2 -0.5 1 2 3"}) {
    INFO(std::string(section));
    const Atoms atoms = atoms_of(lammps_with(section));
    CHECK(atoms.positions == Values{1, 2, 3, 4, 5, 6});
    CHECK(atoms.species_names == Names{"1", "2"});
    CHECK(atoms.species == std::vector{1, 0});
  }
  CHECK(atoms_of(lammps_with("Atoms\n1 C 0 0 0\n2 H 1 1 1")).species_names == Names{"C", "H"});
  CHECK(atoms_of(lammps_with("Atom Type Labels\n1 C\n2 H\nAtoms\n1 C 0 0 0\n2 2 1 1 1")).count() ==
        2);
}

TEST_CASE("what a run cannot have is reported by name") {
  CHECK(omitted_from(with(extended, "T T T", "T F T")) == Names{"pbc"});
  CHECK(omitted_from("1\npbc=\"F F F\"\nAr 0 0 0 # no box\n").empty());
  CHECK(omitted_from(with(extended, "id:I", "initial_charges:R")) == Names{"charges"});
  CHECK(omitted_from(with(extended, "id:I", "move_mask:L")) == Names{"constraints"});
  CHECK(omitted_from(with(extended, "velo:R:3", "vx:R:1:vy:R:1:vz:R:1")) == Names{"columns"});
  CHECK(omitted_from("1\n\nAr 0 0 0 1 1 1\n") == Names{"columns"});

  const std::string text = lammps;
  CHECK(omitted_from(with(lammps, "1 atom", "0 bonds\n2 impropers\n1 atom")) == Names{"impropers"});
  CHECK(omitted_from(text + "Dihedrals\n1 1 3 70 3 70\nBonds\n1 1 3 70\n") ==
        Names{"bonds", "dihedrals"});
  CHECK(omitted_from(text + "Bond Coeffs\n1 2 3\nBonds\n\nThe end\n").empty());
  CHECK(omitted_from(text + "Nonbond Coeffs\n1 2 3\n") == Names{"sections"});
  CHECK(omitted_from(lammps_with("Atoms\n1 1 1 0.0 0 0 0\n2 1 1 -0 1 1 1")).empty());
  CHECK(omitted_from(lammps_with("Atoms\n1 1 1 0.0 0 0 0\n2 1 1 1e-3 1 1 1")) == Names{"charges"});
}

TEST_CASE("LAMMPS data gives the model of the types that it uses") {
  const auto model_of = [](const std::string& sections, const char* second_type = "2") {
    return atoms_of(lammps_with(sections + "Atoms\n1 1 0 0 0\n2 " + second_type + " 1 1 1")).model;
  };
  const std::string own = "Masses\n1 4\n2 20\nPair  Coeffs # lj/cut/omp\n1 0.5 2 6\n2 0.7 2 6\n";
  CHECK(range_of(model_of(own).mass) == Values{4, 20});
  CHECK(range_of(model_of(own).epsilon) == Values{0.5, 0.7});
  CHECK(range_of(model_of(own).sigma) == Values{2, 2});
  CHECK(range_of(model_of(own).cutoff) == Values{6, 6});
  CHECK(range_of(model_of(own, "01").mass) == Values{4, 4});
  const std::string pairs = "PairIJ Coeffs # lj/cut/coul/long\n1 1 1 2\n1 2 1 3\n2 2 1 2\n";
  CHECK(range_of(model_of(pairs).sigma) == Values{2, 3});
  CHECK(range_of(model_of(pairs, "1").sigma) == Values{2, 2});
  CHECK(range_of(model_of(pairs).cutoff).empty());
  CHECK(range_of(model_of("Atom Type Labels\n1 C\n2 H\nMasses\nC 12\n2 1\n", "H").mass) ==
        Values{1, 12});

  for (const char* style : {"lj/cut/soft", "lj/cut/coul/long/soft", "lj/class2", "hybrid"}) {
    const StatedModel model = model_of(with(own, "lj/cut/omp", style));
    check_says(model.other_forces, style);
    CHECK(!model.sigma.is_given());
  }
  check_says(model_of("Pair Coeffs\n1 1 1\n2 1\n").other_forces, "1 coefficients (line 9)");
  CHECK(atoms_of(with(lammps, "counted", "counted, timestep = 0, units = metal")).model.units ==
        "metal");
}

TEST_CASE("extended XYZ gives momenta, a model, and species by element and type") {
  const Atoms atoms = atoms_of(
      "3\nProperties=Z:I:1:type:I:1:pos:R:3:momenta:R:3:masses:R:1 lj_sigma=2 sigma=9 cutoff=9\n"
      "18 1 0 0 0 1 2 3 40\n18 2 0 0 1 4 5 6 36\n0 3 0 0 2 7 8 9 40\n");
  CHECK(atoms.momenta == Values{1, 2, 3, 4, 5, 6, 7, 8, 9});
  CHECK(range_of(atoms.model.mass) == Values{36, 40});
  CHECK(range_of(atoms.model.sigma) == Values{2, 2});
  CHECK(!atoms.model.cutoff.is_given());
  CHECK(atoms.species_names == Names{"Ar", "Ar", "3"});
  CHECK(atoms.species_types == Names{"1", "2", "3"});
}

TEST_CASE("any frame can be chosen") {
  const std::string frames = "1\n\nAr 1 0 0\n2\n7\nAr 2 0 0\nAr 0 0 0\n1\n\nAr 3 0 0\n";
  for (const std::string& text : respellings(frames)) {
    CAPTURE(text);
    CHECK(atoms_of(text, {.frame = 1}).positions == Values{1, 0, 0});
    CHECK(atoms_of(text, {.frame = 2}).positions == Values{2, 0, 0, 0, 0, 0});
    CHECK(atoms_of(text, {.frame = AtomOptions::last_frame}).positions == Values{3, 0, 0});
  }
  check_refusals([](const Path& path) { read_atoms(path, {.frame = 4}); },
                 {{frames, "no frame 4; pass --frame from 1 to 3"}, {lammps, "only one frame"}});
}

TEST_CASE("faulty files of atoms are refused at their line") {
  check_refusals(
      read_any_atoms,
      {{"Ar 0 0 0\nAr 1 1 1\n", "f:1: the file starts with \"Ar 0 0 0\", and is neither XYZ"},
       {"2\n\nAr 0 x 0\n\nAr 1 1 1\n", "f:3: expected a coordinate"},
       {with(lammps, "2 atoms", "two atoms"), "f:3: expected the number of atoms"},
       {with(lammps, "-2 2 xlo", "x 2 xlo"), "f:5: expected a bound of the box"},
       {with(lammps, "0 5 ylo", "0 5 7 ylo"), "f:6: unexpected \"7\" before ylo yhi"},
       {with(lammps, "0 0 0 xy", "0 0 1x xy"), "f:8: expected a tilt"},
       {with(lammps, "yhi", "yhi;"), "f:6: this line ends in a comma or semicolon"},
       {with(lammps, "3 1 1 2", "3 x 1 2"), "f:21: this atom's type is a word"},
       {"ITEM: TIMESTEP\n0\n", "f:1: this is a LAMMPS dump"},
       {std::string(extended) + extended, "f:5: a second frame starts here"},
       {"1\n\n\xe9 0 0 0\n", "f:3: the name of the species"},
       {lammps_with("Atoms\n1 \xe9 0 0 0\n2 \xe8 1 1 1"), "--encoding"},
       {lammps_with("Atoms\n1 1 1 0 0 0\n2 1 2 1 1 1"), "f:7: the atoms' second and third"},
       {lammps_with("Masses\n1 4\nAtoms\n1 1 0 0 0\n2 2 1 1 1"), "the masses lack atom type \"2\""},
       {lammps_with("Pair Coeffs\n2 1 1\nAtoms\n1 1 0 0 0\n2 2 1 1 1"),
        "coefficients lack atom type \"1\""},
       {lammps_with("Atom Type Labels\n1 C\n2 C\nAtoms\n"), "f:9: \"C\" cannot label type 2"},
       {with(lammps, "1 1.0", "1 1,5"), "f:12: expected a mass"},
       {with(extended, "id:I:1", "vel:R:3"), "f:2: vel repeats"},
       {"0\n\n", "f:1: the file has no atoms"},
       {"2000000000\n\nAr 0 0 0\n", "f:1: 2000000000 atoms cannot fit"},
       {"2\nAr 0 0 0\nAr 1 1 1\n", "f:3: the file ends after 1 of 2 atoms"},
       {"1\n\nAr 0 0 0\nAr 1 1 1\n", "f:4: this line follows the last"},
       {"1\n\nAr 0.5 0.5\n", "f:3: expected an atom"},
       {with(extended, "4 0 0 0", "4 0 0 0.1"), "f:2: triclinic"},
       {with(extended, "4 0 0 0", "-4 0 0 0"), "f:2: a side of the box is -4"},
       {with(extended, "4 0 0 0", "4 0 0"), "f:2: Lattice needs 9"},
       {with(extended, "pos:R:3", "force:R:3"), "f:2: Properties has no positions"},
       {with(extended, "pos:R:3", "pos:R:2"), "f:2: pos has 2 columns"},
       {with(extended, "id:I:1", "id:I"), "f:2: Properties is not"},
       {with(extended, "4.5 ", ""), "f:4: this atom has 7 columns"},
       {with(extended, "4.5 ", "NaN "), "f:4: \"NaN\" is not finite"},
       {with(lammps, "0 0 0 xy", "0 0 1 xy"), "f:8: triclinic"},
       {with(lammps, "0 5 ylo", "5 5 ylo"), "f:6: a side of the box is 0"},
       {with(lammps, "0 5 ylo yhi", ""), "lacks a side"},
       {with(lammps, "# atomic", "# sphere"), "f:18: atom style \"sphere\""},
       {with(lammps, "# atomic", "# full"), "f:20: an atom of style full has 7 columns"},
       {with(lammps, "2 atoms", "1 atoms"), "f:21: there are more atoms"},
       {with(lammps, "2 atoms", "3 atoms"), "f:23: expected an atom id"},
       {with(lammps, "3 1 1 2", "70 1 1 2"), "f:18: two atoms have the id 70"},
       {with(lammps, "3 1 1 2", "3 2 1 2"), "f:21: \"2\" is not an atom type"},
       {with(lammps, "3 0.1", "4 0.1"), "f:26: atom 4 is not in Atoms"},
       {with(lammps, "3 0.1", "70 0.1"), "f:26: atom 70 has a velocity already"},
       {lammps_with("Atoms\n1 1 0.5 0.5\n"), "f:8: no supported atom style has 4 columns"},
       {lammps_with("Velocities\n1 0 0 0\n2 0 0 0\n"), "f:7: Velocities comes before Atoms"},
       {"t\n1 atoms\nAtoms\n1 1 0 0 0 1 0 0\n", "f:4: image flags need a box"}});
}

TEST_CASE("atoms that are cut short are refused") {
  check_prefixes(read_any_atoms, extended, "\n");
  check_prefixes(read_any_atoms, lammps, "\n\nVelocities");
}

TEST_CASE("written atoms read back exactly") {
  const ScratchFolder folder;
  std::mt19937_64 random(1);
  Atoms atoms = fcc_lattice(7, 0.3);
  atoms.species_names = {"two words\n", ""};
  atoms.species.back() = 1;
  for (double& value : atoms.positions) {
    // One bit of the exponent is cleared, so that the value is finite.
    value = std::bit_cast<double>(random() & ~(std::uint64_t{1} << 52));
    atoms.velocities.push_back(-value / 3);
  }
  write_xyz(folder / "f", atoms);
  const Atoms back = read_atoms(folder / "f");
  CHECK(back.positions == atoms.positions);
  CHECK(back.velocities == atoms.velocities);
  CHECK(back.box == atoms.box);
  CHECK(back.species == atoms.species);
  CHECK(back.species_names == Names{"two_words_", "X"});

  write_xyz(folder / "f", atoms_of("1\n\nHe 0.1 2 -3\n"));
  CHECK(folder.read("f") == "1\nProperties=species:S:1:pos:R:3\nHe 0.1 2 -3\n");
  atoms.velocities.back() = INFINITY;
  CHECK_THROWS_AS(write_xyz(folder / "g", atoms), Error);
  atoms.velocities.pop_back();
  CHECK_THROWS_AS(write_xyz(folder / "g", atoms), Error);
  CHECK(folder.files().size() == 1);
}

TEST_CASE("only elements are written as species, and the model goes with them") {
  const ScratchFolder folder;
  Atoms atoms = atoms_of("3\n\nα 0 0 0\nβ 1 1 1\nAR 2 2 2\n");
  atoms.model = {.epsilon = {2, 2},
                 .sigma = {3, 3},
                 .mass = {4, 4},
                 .cutoff = {5, 5},
                 .units = "real",
                 .other_forces = ""};
  write_xyz(folder / "f", atoms);
  CHECK(folder.read("f") ==
        "3\nProperties=species:S:1:pos:R:3:type:S:1:masses:R:1 lj_epsilon=2 lj_sigma=3 lj_mass=4 "
        "lj_cutoff=5 lj_units=real\nX 0 0 0 α 4\nX 1 1 1 β 4\nAR 2 2 2 AR 4\n");
  write_xyz(folder / "g", read_atoms(folder / "f"));
  CHECK(folder.read("g") == folder.read("f"));
  atoms.model.mass.add(5);
  CHECK_THROWS_AS(write_xyz(folder / "g", atoms), Error);
}

TEST_CASE("an fcc lattice has the energy of LAMMPS's melt example") {
  const Atoms atoms = fcc_lattice(4, 0.8442);
  REQUIRE(atoms.count() == 256);
  double energy = 0;
  for (int first = 0; first < 256; ++first) {
    for (int second = 0; second < first; ++second) {
      double square = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double apart = atoms.positions[3 * first + axis] - atoms.positions[3 * second + axis];
        square += std::pow(std::remainder(apart, atoms.box.value()[axis]), 2);
      }
      if (square < 2.5 * 2.5) energy += 4 * (std::pow(square, -6) - std::pow(square, -3));
    }
  }
  CHECK(energy / 256 == doctest::Approx(-6.7733681).epsilon(1e-8));
  CHECK_THROWS_AS(fcc_lattice(0, 1), InputError);
  CHECK_THROWS_AS(fcc_lattice(813, 1), InputError);
  CHECK_THROWS_AS(fcc_lattice(1, 0), InputError);
}

TEST_CASE("public files of atoms are read" * doctest::skip(lacks_public_data())) {
  CHECK(read_atoms(public_data("lj/lj-1.xyz")).count() == 800);
  CHECK(read_atoms(public_data("lj/lj-4.xyz")).positions[0] == 1.077169909511);
  CHECK(read_atoms(public_data("lj/whitespaces.lmp")).positions == Values{5, 5, 5});
  check_says(refusal(read_any_atoms, public_data("lj/extended.xyz")), "triclinic");
}

}  // namespace
}  // namespace scfree::io::test
