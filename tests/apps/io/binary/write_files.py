"""Writes files/ with each format's own Python library. The tests state what the files mean.

Needs numpy, scipy, h5py, netCDF4, pandas, tables, pyarrow and polars. The tests need none of them.
"""

import datetime
import decimal
import os
import uuid
import zipfile
from pathlib import Path
from typing import Any

import h5py
import netCDF4
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse

SMALL = np.arange(6).reshape(3, 2)
BLOCK = np.arange(24).reshape(2, 3, 4)
BIG_ID = 2**53 + 1


def write_npz() -> None:
    np.savez("one.npz", SMALL.astype("f4"))
    np.savez_compressed(
        "several.npz",
        x=SMALL.astype(">i2"),
        fortran=np.asfortranarray(SMALL),
        block=BLOCK,
        words=["a", "b"],
        none=np.zeros((0, 2)),
    )
    scipy.sparse.save_npz("sparse.npz", scipy.sparse.csr_array(SMALL))
    with zipfile.ZipFile("sheet.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")


def new_hdf5(name: str, **options: Any) -> h5py.File:
    return h5py.File(name, "w", libver=("v110", "v110"), **options)


def write_hdf5_arrays() -> None:
    with h5py.File("one.h5", "w", userblock_size=1024) as file:
        file["run/points"] = SMALL.astype("f4")
        file["alias"] = h5py.SoftLink("/run/points")
    with new_hdf5("types.h5") as file:
        for kind in "f2", ">f2", ">f4", "f8", "i1", ">i4", "u8":
            file[kind] = SMALL.astype(kind)
        file["bool"] = SMALL > 2
        file["complex"] = SMALL * 1j
        file["words"] = ["a", "b"]
        file["none"] = np.zeros((0, 2))
        file.create_dataset("block", data=BLOCK, chunks=(1, 2, 3), compression="gzip")
        file.create_dataset("lzf", data=SMALL, compression="lzf")
        file.create_dataset("unwritten", (10**6, 10**6), "f4")
        file.create_dataset("partly", (4,), "f4", chunks=(2,), fillvalue=7)[:2] = 1, 2
        columns = {"chunks": (10**6, 1), "maxshape": (None, None), "compression": 9}
        file.create_dataset("tall", (10**6, 10**6), "u1", **columns)[0, 0] = 1
    with new_hdf5("links.h5") as file:
        file["outside"] = h5py.ExternalLink("one.h5", "/run")
        file["indirect"] = h5py.SoftLink("/outside/points")
        layout = h5py.VirtualLayout((3, 2), "f4")
        layout[:] = h5py.VirtualSource("one.h5", "run/points", (3, 2))
        file.create_virtual_dataset("virtual", layout)
        file.create_dataset("raw", (2,), "u1", external=[("one.npz", 0, 2)])
    with new_hdf5("checked.h5") as file:
        file.create_dataset("x", data=np.frombuffer(b"some values", "u1"), fletcher32=True)


def write_hdf5_conventions() -> None:
    with netCDF4.Dataset("packed.nc", "w") as file:
        file.createDimension("time", 4)
        file.createVariable("time", "f8", "time")[:] = range(4)
        variable = file.createVariable("t", "i2", "time", fill_value=-1)
        variable.scale_factor, variable.add_offset = 0.5, 100.0
        variable[:] = np.ma.masked_equal([101.0, 0, 99, 100], 0)
    with netCDF4.Dataset("unfilled.nc", "w") as file:
        file.createDimension("time", 3)
        file.createVariable("t", "f4", "time")[:2] = 1, 2
    with new_hdf5("attributes.h5") as file:
        for name, kind, values, attributes in (
            ("missing", "f4", [1, -999.9, 2, 5], {"missing_value": [-999.9, 5]}),
            ("unsigned", "i1", [1, -2, -1], {"_Unsigned": "true", "_FillValue": np.int8(-1)}),
            ("range", "i2", [1, 5, 9], {"valid_range": [2, 8], "scale_factor": 10.0}),
            ("float_range", "i2", [1, 5, 9], {"valid_max": 60.0, "scale_factor": 10.0}),
            ("bad_scale", "i2", [1], {"scale_factor": "0.1"}),
        ):
            file.create_dataset(name, data=np.array(values, kind)).attrs.update(attributes)

    # As MATLAB saves with -v7.3: transposed, after a block of text.
    with new_hdf5("matlab.mat", userblock_size=512) as file:
        for name, matrix, kind, options in (
            ("plain", SMALL.T * 1.0, "double", {}),
            ("packed", SMALL.T * 1.0, "double", {"compression": "gzip"}),
            ("block", BLOCK.T * 1.0, "double", {"chunks": (3, 2, 1)}),
            ("word", np.array([[104], [105]], "u2"), "char", {}),
            ("#refs#/a", SMALL, "double", {}),
        ):
            dataset = file.create_dataset(name, data=matrix, **options)
            dataset.attrs["MATLAB_class"] = np.bytes_(kind)
    with open("matlab.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")

    # As AnnData lays out its files.
    with new_hdf5("cells.h5ad") as file:
        sparse = scipy.sparse.csr_array(SMALL)
        for part in "data", "indices", "indptr":
            file[f"X/{part}"] = getattr(sparse, part)
        file["obs/kind/codes"] = [0, 1, 0]
        file["obs/kind"].attrs["encoding-type"] = "categorical"
        file["obsm/X_pca"] = SMALL
    pd.DataFrame(SMALL).to_hdf("pandas.h5", key="frame", mode="w")


def write_hdf5_records() -> None:
    columns = [
        ("id", ">i8"),
        ("name", h5py.string_dtype()),
        ("code", "S4"),
        ("mass", "f4"),
        ("place", "f4", 2),
        ("alive", "?"),
        ("kind", h5py.enum_dtype({"ant": 0, "bee": 1})),
    ]
    rows = [
        (BIG_ID, "Zoë", b"ab", 1.5, (1, 2), True, 1),
        (-2, "", b"\xe9", np.nan, (3, 4), False, 0),
    ]
    with new_hdf5("records.h5") as file:
        file["t"] = np.array(rows, columns)


def write_parquet_types() -> None:
    def decimals(kind: pa.DataType) -> pa.Array:
        return pa.array([decimal.Decimal("0.30"), decimal.Decimal("-12.25")], kind)

    moment = datetime.datetime(2024, 2, 29, 12, 30)
    table = pa.table(
        {
            "i8": pa.array([-1, 2], pa.int8()),
            "u32": pa.array([2**32 - 1, 0], pa.uint32()),
            "u64": pa.array([2**64 - 1, BIG_ID], pa.uint64()),
            "f16": np.array([0.5, -2], "f2"),
            "f32": pa.array([0.25, 8], pa.float32()),
            "flag": [True, False],
            "cents": decimals(pa.decimal128(9, 2)),
            "wide": decimals(pa.decimal256(50, 2)),
            "level": pa.array([7, 7]).dictionary_encode(),
            "point": [{"x": 1.0, "tag": "a"}, {"x": 2.0, "tag": "b"}],
            "user_id": [BIG_ID, None],
            "name": pa.array(["Zoë", None]).dictionary_encode(),
            "bytes": [b"ok", b"\xff"],
            "key": pa.array([uuid.UUID(int=255).bytes] * 2, pa.uuid()),
            "day": [moment.date()] * 2,
            "moment": pa.array([moment] * 2, pa.timestamp("ms")),
            "wait": [datetime.timedelta(1)] * 2,
            "blank": pa.array([None, None], pa.float64()),
            "grid": [[[1], [2]], [[3], [4]]],
        }
    )
    pq.write_table(table, "types.parquet")
    pq.write_table(
        table.select(["cents", "moment"]),
        "spark.parquet",
        store_decimal_as_integer=True,
        use_deprecated_int96_timestamps=True,
    )
    pq.write_table(table.select(["f32"])[:0], "none.parquet")
    pq.write_table(
        pa.table({"x": np.frombuffer(b"some values!", "i4")}),
        "checked.parquet",
        compression="none",
        write_page_checksum=True,
        write_statistics=False,
    )


def write_parquet_lists() -> None:
    floats = pa.list_(pa.float32())
    table = pa.table(
        {
            "fixed": pa.array([[1, 2], [3, 4], [5, 6], [7, 8]], pa.list_(pa.float32(), 2)),
            "holes": pa.array([None, [1, None], [], [3, 4]], floats),
            "short": pa.array([[1, 2], [3], [4, 5, 6], [7, 8]], floats),
            "long": pa.array([[1, 2], [3, 4], [5, 6], [7, 8, 9]], floats),
            "n": [10, 20, 30, 40],
        }
    )
    pq.write_table(table, "lists.parquet")
    pl.DataFrame({"e": [[0, 1], [2, 3], [4, 5]]}).write_parquet("polars.parquet")

    frame = pd.DataFrame({"x": [1.0, 2, 3]}, [5, 9, 2])
    frame.assign(month=pd.period_range("2024-01", periods=3, freq="M")).to_parquet("index.parquet")
    frame.rename_axis("year").to_parquet("named_index.parquet")
    frame.set_axis(pd.RangeIndex(10, 16, 2, name="site")).to_parquet("range_index.parquet")


def write_long_tables() -> None:
    """Row r is 4r to 4r + 3, and its id is r. With gaps, one row in 1,000 lacks something."""
    counting = np.arange(4 * 150_000, dtype="i4").reshape(-1, 4)
    packed = {"compression": 9, "shuffle": True}
    with new_hdf5("long.h5") as file:
        file.create_dataset("rows", data=counting, chunks=(70_001, 3), **packed)
        transposed = file.create_dataset("matlab", data=counting.T, chunks=(3, 70_001), **packed)
        transposed.attrs["MATLAB_class"] = np.bytes_("int32")
        records = np.rec.fromarrays(
            [counting[:, 0] // 4, *counting.T], [(name, "i4") for name in ("id", *"abcd")]
        )
        file.create_dataset("records", data=records, chunks=(70_001,), **packed)

    counting = counting[:50_000]
    row = np.arange(len(counting))
    for name, gaps, options in (
        ("long", False, {}),
        ("long_gaps", True, {"row_group_size": 19_001, "data_page_version": "2.0"}),
    ):
        columns = {
            "id": row,
            "a": pa.array(counting[:, 0], mask=gaps & (row % 2000 == 0)),
            "e": pa.ListArray.from_arrays(
                3 * np.arange(len(row) + 1),
                counting[:, 1:].ravel(),
                mask=pa.array(gaps & (row % 2000 == 1000)),
            ).to_pylist(),
        }
        pq.write_table(
            pa.table(columns),
            f"{name}.parquet",
            compression="zstd",
            use_dictionary=False,
            column_encoding="DELTA_BINARY_PACKED",
            max_rows_per_page=3001,
            **options,
        )


def write_wide_table() -> None:
    """Counts along rows of 75 numbers: in 70 columns of two types, and a list among them."""
    counting = np.arange(75 * 6000, dtype="i4").reshape(-1, 75)
    columns = {f"x{i}": counting[:, i] for i in range(75) if not 40 < i < 45}
    columns["x40"] = counting[:, 40:45].tolist()
    columns["x9"] = counting[:, 9].astype("f4")
    encodings = {name: "DELTA_BINARY_PACKED" for name in columns if name not in ("x9", "x40")}
    pq.write_table(
        pa.table(columns),
        "wide.parquet",
        compression="zstd",
        use_dictionary=False,
        column_encoding=encodings
        | {"x9": "BYTE_STREAM_SPLIT", "x40.list.element": encodings["x0"]},
        row_group_size=5000,
        write_statistics=False,
    )


def write_deep_lists() -> None:
    """3,000 rows of lists that count on, 1,000 to a row. In `holes`, every seventh is null."""
    rows = np.arange(3_000_000, dtype="i4").reshape(-1, 1000).tolist()
    holes = [None if index % 7 == 0 else row for index, row in enumerate(rows)]
    pq.write_table(
        pa.table({"whole": rows, "holes": holes, "kind": np.arange(3000) % 5}),
        "deep.parquet",
        compression="zstd",
        use_dictionary=["kind"],
        column_encoding={
            f"{name}.list.element": "DELTA_BINARY_PACKED" for name in ("whole", "holes")
        },
        max_rows_per_page=170,
    )


if __name__ == "__main__":
    os.chdir(Path(__file__).parent / "files")
    write_npz()
    write_hdf5_arrays()
    write_hdf5_conventions()
    write_hdf5_records()
    write_parquet_types()
    write_parquet_lists()
    write_long_tables()
    write_wide_table()
    write_deep_lists()
