"""tools/layers.py finds each kind of fault, and none in the source."""

import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "tools"))

import layers  # noqa: E402


class Layers(unittest.TestCase):
    def test_the_source_keeps_to_them(self) -> None:
        self.assertEqual(list(layers.faults_in(ROOT)), [])

    def test_planted_faults_are_found(self) -> None:
        planted = {
            "runtime/memory/up.hpp": '#include "engine/loop.hpp"',
            "runtime/patterns/mesh/across.cpp": '#include "patterns/stencil/slab.hpp"',
            "runtime/patterns/loose.hpp": "",
            "runtime/patterns/batch/policy.cpp": "if (scheduler == Scheduler::dynamic)",
            "runtime/engine/flag.cpp": 'throw InputError("raise --device-memory");',
            "include/scfree/leak.hpp": '#include "base/clock.hpp"',
            "apps/solvers/pca/leak.cpp": '#include "engine/loop.hpp"',
        }
        for path, text in planted.items():
            with self.subTest(path), tempfile.TemporaryDirectory() as folder:
                file = Path(folder, path)
                file.parent.mkdir(parents=True)
                file.write_text(text)
                (fault,) = layers.faults_in(Path(folder))
                self.assertIn(path, fault)


if __name__ == "__main__":
    unittest.main()
