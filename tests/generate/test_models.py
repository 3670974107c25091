"""Model files of every format, as tools really write them."""

import codecs
import json
import struct
import subprocess
import sys
import zipfile

import DracoPy
import numpy as np
import pytest
import trimesh
from scenery import at, decoded, open_set, rectangles_obj, shots, write_png

from assets.sources import Asset, ModelFile
from blender_gen.catalogue import build_catalogue
from blender_gen.config import load_config
from blender_gen.plan import Look
from blender_gen.wheel import blender_environment
from cocoset.errors import UserError

AXES, CENTRE = np.array([30.0, 50, 80]), np.array([40.0, -70, 110])
UNIT = (-0.5, -0.5, 0.5, 0.5)
RED_THEN_BLUE = [[(230, 0, 0)] * 8 + [(0, 0, 230)] * 8]

# Each keeps the coordinates as they are in the file that it writes.
BLENDER_EXPORTS = """
import bpy, os, sys
folder = sys.argv[1]
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.wm.ply_import(filepath=folder + "/ply.ply")
bpy.ops.export_scene.fbx(
    filepath=folder + "/fbx.fbx", axis_forward="Y", axis_up="Z", apply_scale_options="FBX_SCALE_ALL"
)
trap = f"open({folder + '/ran'!r}, 'w').close()"
script = bpy.data.texts.new("trap.py")
script.write(trap)
script.use_module = True
bpy.context.preferences.filepaths.use_scripts_auto_execute = False
bpy.context.object.driver_add("location", 0).driver.expression = f"{trap} or 0"
bpy.data.libraries.write(folder + "/blend.blend", {bpy.context.scene, script})
os._exit(0)
"""


def usda(mesh):
    def listed(rows):
        return "[" + ", ".join(str(tuple(row)) for row in rows.tolist()) + "]"

    return (
        f'#usda 1.0\n(upAxis = "Y"\nmetersPerUnit = 0.001)\ndef Mesh "egg" {{\n'
        f"point3f[] points = {listed(mesh.vertices)}\n"
        f"int[] faceVertexCounts = {[3] * len(mesh.faces)}\n"
        f"int[] faceVertexIndices = {mesh.faces.ravel().tolist()}\n"
        'uniform token subdivisionScheme = "none"\n}\n'
    )


def draco_glb(mesh):
    packed = DracoPy.encode(mesh.vertices, mesh.faces, quantization_bits=20)
    compression = {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": list(compression),
        "extensionsRequired": list(compression),
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": compression}]}],
        "accessors": [{"componentType": 5126, "type": "VEC3", "count": len(mesh.vertices)}],
        "bufferViews": [{"buffer": 0, "byteLength": len(packed)}],
        "buffers": [{"byteLength": len(packed)}],
    }
    text = json.dumps(document).encode()
    text, packed = text + b" " * (-len(text) % 4), packed + b"\0" * (-len(packed) % 4)
    chunks = (
        struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(packed), b"BIN") + packed
    )
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


@pytest.fixture(scope="module")
def ellipsoids(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modèles 3D")
    sphere = trimesh.creation.icosphere(4)
    mesh = trimesh.Trimesh(sphere.vertices * AXES + CENTRE, sphere.faces)
    for suffix in ("obj", "ply", "stl", "glb"):
        mesh.export(folder / f"{suffix}.{suffix}")
    (folder / "stl.stl").rename(folder / "stl.STL")
    for name, content in trimesh.exchange.gltf.export_gltf(mesh).items():
        (folder / name.replace("model", "gltf")).write_bytes(content)
    (folder / "usd.usda").write_text(usda(mesh))
    (folder / "draco.glb").write_bytes(draco_glb(mesh))
    subprocess.run([sys.executable, "-c", BLENDER_EXPORTS, folder], env=blender_environment(), check=True)
    assert not (folder / "ran").exists()
    return folder


@pytest.mark.parametrize("preset", ["expo", "tabletop"])
def test_masked_pixels_lift_onto_an_off_centre_ellipsoid_from_every_format(
    ellipsoids, command, tmp_path, preset
):
    options = [
        "targets.count=9",
        "targets.size=[0.1, 0.2]",
        "distractors.count=3",
        "camera.apparent_size=0.17",
    ]
    sets = [word for option in options for word in ("--set", option)]
    command(
        "generate",
        preset,
        "--models",
        ellipsoids,
        "--images",
        2,
        "--size",
        "160x120",
        "--out",
        tmp_path,
        *sets,
    )
    names = {
        c["id"]: c["name"] for c in json.loads((tmp_path / "coco_annotations.json").read_text())["categories"]
    }
    seen = set()
    for shot in shots(tmp_path):
        for annotation in shot.annotations:
            radii = np.linalg.norm((shot.surface_points(annotation) - CENTRE) / AXES, axis=1)
            assert np.abs(radii - 1).max() < 0.005, names[annotation["category_id"]]
            rotation = np.array(annotation["pose"])[:3, :3]
            assert rotation @ rotation.T == pytest.approx(np.eye(3), abs=1e-9)
            assert np.linalg.det(rotation) > 0
            seen.add(names[annotation["category_id"]])
    assert seen == {"obj", "ply", "stl", "glb", "gltf", "draco", "fbx", "usd", "blend"}
    assert not (ellipsoids / "ran").exists(), "a script in the .blend file was run"


def test_labels_line_up_through_a_distorting_lens(ellipsoids, command, tmp_path):
    config = {
        "models": str(ellipsoids / "ply.ply"),
        "size": "240x180",
        "images": 1,
        "targets": {"count": 6},
        "distractors": {"count": 0},
        "labels": {"amodal": True},
        "camera": {
            "K": [[200, 0, 110], [0, 215, 95], [0, 0, 1]],
            "distortion": [-0.25, 0.08, 0.002, -0.003],
            "apparent_size": 0.35,
        },
    }
    (tmp_path / "lens.yaml").write_text(json.dumps(config))
    command("generate", tmp_path / "lens.yaml", "--out", tmp_path / "out")
    [shot] = shots(tmp_path / "out")
    assert shot.rgb.shape == (180, 240, 3)
    assert len(shot.annotations) >= 4
    for annotation in shot.annotations:
        radii = np.linalg.norm((shot.surface_points(annotation) - CENTRE) / AXES, axis=1)
        # A label is that of the nearest rendered pixel, up to half of one away.
        assert np.abs(radii - 1).max() < 0.04
        assert abs(radii.mean() - 1) < 0.005
        if min(annotation["amodal_bbox"][:2]) > 0 and all(
            np.add(annotation["amodal_bbox"][:2], annotation["amodal_bbox"][2:]) < (240, 180)
        ):
            share = annotation["area"] / decoded(annotation["amodal_segmentation"]).sum()
            assert annotation["visible_fraction"] == pytest.approx(share, abs=0.04)


def ply_square(header="", columns="", values=("", "", "", ""), face_columns="", face_values=""):
    corners = ["-0.5 -0.5 0", "0.5 -0.5 0", "0.5 0.5 0", "-0.5 0.5 0"]
    return (
        f"ply\nformat ascii 1.0\n{header}element vertex 4\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"{columns}element face 2\nproperty list uchar int vertex_indices\n{face_columns}end_header\n"
        + "".join(f"{corner} {value}\n" for corner, value in zip(corners, values, strict=True))
        + f"4 3 2 1 0 {face_values}\n" * 2
    )


RGB = "property uchar red\nproperty uchar green\nproperty uchar blue\n"
SIDES = ("230 0 0", "0 0 230", "0 0 230", "230 0 0")
TEXTURED_OBJ = rectangles_obj(UNIT, header="mtllib m.mtl\nusemtl m")
RED_ON_THE_LEFT = {
    "vertex colours": {"a.ply": ply_square(columns=RGB, values=SIDES)},
    "diffuse colours": {"a.ply": ply_square(columns=RGB.replace("uchar ", "uchar diffuse_"), values=SIDES)},
    "texture_u": {
        "a.ply": ply_square(
            "comment TextureFile Été 1.png\n",
            "property float texture_u\nproperty float texture_v\n",
            ("0 1", "1 1", "1 0", "0 0"),
        ).replace("\n", "\r\n"),
    },
    "texcoord": {
        "a.ply": ply_square(
            "comment TextureFile été 1.PNG\n",
            face_columns="property list uchar float texcoord\n",
            face_values="8 0 0 1 0 1 1 0 1",
        )
    },
    "ambient map": {"a.obj": TEXTURED_OBJ, "m.mtl": "newmtl m\nKd 1 1 1\nd 0\nmap_Ka .\\Maps\\été 1.png\n"},
    "windows": {
        "a.OBJ": "\ufeff" + TEXTURED_OBJ.replace("\n", "\r\n"),
        "M.MTL": '\ufeffnewmtl m\r\nmap_kd -s 1 1 1 "C:\\Users\\Zoé\\maps\\Été 1.png" \r\n',
    },
    "obj colours": {
        "a.obj": "v -.5 -.5 0 .9 0 0\nv .5 -.5 0 0 0 .9\nv .5 .5 0 0 0 .9\nv -.5 .5 0 .9 0 0\nf 4 3 2 1\n"
    },
}


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    models = []
    for name, files in RED_ON_THE_LEFT.items():
        write_png(folder / name / ("maps" if len(files) > 1 else "") / "Été 1.png", RED_THEN_BLUE)
        for file, text in files.items():
            (folder / name / file).write_bytes(text.encode())
        models.append({"path": folder / name, "name": name})
    (folder / "plain.obj").write_text(rectangles_obj(UNIT))
    models += [
        folder / "plain.obj",
        {"path": folder / "plain.obj", "name": "worn", "wear": 1},
        {"marker": "red"},
    ]
    with open_set(folder, models=models) as opened:
        yield opened


@pytest.mark.parametrize("name", RED_ON_THE_LEFT)
def test_colours_and_textures_show(stage, name):
    picture = stage.shoot(stage.thing(name, at(0, 0, 1), look=Look(gloss=0.5))).rgb.astype(int)
    (red, _, little_blue), (little_red, _, blue) = picture[24, 19], picture[24, 44]
    assert red > little_blue + 60
    assert blue > little_red + 60


def test_a_model_without_materials_takes_its_paint_and_wear(stage):
    green = Look(paint=(0.1, 0.8, 0.1), finish=(0.9, 0, 0))
    clean = stage.shoot(stage.thing("plain", at(0, 0, 0.5), look=green)).rgb.astype(int)
    assert (clean[..., 1] > clean[..., 0] + 60).all()
    worn = stage.shoot(stage.thing("worn", at(0, 0, 0.5), look=Look(**{**vars(green), "wear": 1}))).rgb
    unworn = stage.shoot(stage.thing("worn", at(0, 0, 0.5), look=green)).rgb
    assert (worn[..., 1] < clean[..., 1] - 25).mean() > 0.1
    assert np.abs(unworn - clean).mean() < 2


def test_a_marker_can_lose_its_cap(stage):
    whole = stage.thing("red", at(0, 0, 0)).asset
    capped, bare = (stage.ask("survey", each) for each in (whole, Asset(whole.source, absent_parts=("cap",))))
    assert capped.extent[2] == pytest.approx(0.125, abs=0.002)
    assert bare.triangles < capped.triangles
    assert 0.1 < bare.extent[2] < capped.extent[2]
    with pytest.raises(UserError, match=r"lid must be some.*cap"):
        stage.ask("survey", Asset(whole.source, absent_parts=("lid",)))


def test_one_cube_in_metres_and_in_millimetres_gives_the_same_picture(command, tmp_path):
    pictures = []
    for side, unit in ((0.1, "m"), (100, "mm")):
        trimesh.creation.box((side,) * 3).export(tmp_path / "cube.obj")
        small = ["--images", 1, "--size", 64, "--set", "distractors.count=3", "--no-distort"]
        done = command(
            "generate", "tabletop", "--models", tmp_path / "cube.obj", "--out", tmp_path / unit, *small
        )
        assert f"100 × 100 × 100 mm (units: {unit}," in done.stdout
        pictures.append(shots(tmp_path / unit)[0].rgb.astype(int))
    assert np.abs(pictures[0] - pictures[1]).mean() < 1


def test_units_and_up_axis_are_worked_out_or_set(stage, tmp_path):
    path = tmp_path / "tower.ply"
    trimesh.creation.box((30, 120, 40)).apply_translation((0, 60, 0)).export(path)
    guessed, told = (stage.ask("survey", Asset(ModelFile(path, *given))) for given in ((), (0.0254, "-x")))
    assert (guessed.metres_per_unit, guessed.up) == (0.001, "y")
    assert (told.metres_per_unit, told.up) == (0.0254, "-x")


BOX = trimesh.creation.box()
BROKEN = {
    "empty.obj": (b"", "no triangles"),
    "words.obj": (b"not a model\n", "no triangles"),
    "lonely.obj": (b"mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "gone.mtl"),
    "flat.obj": (b"v 0 0 0\nv 0 0 0\nv 0 0 0\nf 1 2 3\n", "no area"),
    "words.ply": (b"hello", "no PLY header"),
    "cut.ply": (BOX.export(file_type="ply")[:-40], "cut.ply"),
    "cut_text.ply": (BOX.export(file_type="ply", encoding="ascii")[:-40], "cut_text.ply"),
    "cloud.ply": (trimesh.PointCloud(BOX.vertices).export(file_type="ply"), "point cloud"),
    "huge.ply": (b"ply\nelement vertex 3\nelement face 99000000\nend_header\n", "limit is 10,000,000"),
    "bare.ply": (ply_square("comment TextureFile skin.png\n").encode(), "skin.png"),
    "cut.stl": (BOX.export(file_type="stl")[:-70], "cut short"),
    "cut.glb": (BOX.export(file_type="glb")[:-40], "cut short"),
    "words.glb": (b"hello", "words.glb"),
    "alone.gltf": (codecs.BOM_UTF8 + b'{"buffers": [{"uri": "the%20data.bin"}]}', "the data.bin"),
    "words.fbx": (b"hello" * 20, "words.fbx"),
    "words.usdz": (b"hello", "words.usdz"),
    "part.usda": (b'#usda 1.0\ndef "a" (references = @./gone.usda@) {}\n', "gone.usda"),
    "words.blend": (b"hello", "words.blend"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_model_is_named_with_its_fault(stage, tmp_path, name):
    content, fault = BROKEN[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=fault) as caught:
        stage.ask("survey", Asset(ModelFile(tmp_path / name)))
    assert name in str(caught.value)


@pytest.mark.parametrize(("texture", "fault"), [(None, "missing"), (b"not a picture", "damaged")])
def test_a_missing_or_damaged_texture_is_named(stage, tmp_path, texture, fault):
    (tmp_path / "a.obj").write_text(TEXTURED_OBJ)
    (tmp_path / "m.mtl").write_text("newmtl m\nmap_Kd skin.jpg\n")
    if texture:
        (tmp_path / "skin.jpg").write_bytes(texture)
    with pytest.raises(UserError, match=rf"skin\.jpg.*{fault}"):
        stage.ask("survey", Asset(ModelFile(tmp_path / "a.obj")))
    assert stage.ask("survey", Asset(ModelFile(tmp_path / "a.obj"), repaint="all")).painted


def test_all_missing_textures_are_named_at_once(stage, tmp_path):
    (tmp_path / "a.obj").write_text(TEXTURED_OBJ)
    (tmp_path / "m.mtl").write_text("newmtl m\nmap_Kd skin.jpg\nbump -bm 0.5 the dents.png\n")
    with pytest.raises(UserError, match=r"'skin.jpg', 'the dents.png'"):
        stage.ask("survey", Asset(ModelFile(tmp_path / "a.obj")))


def test_an_oversized_texture_is_refused(stage, tmp_path):
    write_png(tmp_path / "wide.png", np.zeros((1, 20_000, 3)))
    (tmp_path / "a.obj").write_text(TEXTURED_OBJ)
    (tmp_path / "m.mtl").write_text("newmtl m\nmap_Kd wide.png\n")
    with pytest.raises(UserError, match="20000x1; the limit is 16384"):
        stage.ask("survey", Asset(ModelFile(tmp_path / "a.obj")))


def test_public_models_of_every_format_load_with_their_colours(stage, public_data):
    found = build_catalogue(load_config(None, {"models": [public_data / "models"]}))
    surveys = {target.options.path.name: stage.ask("survey", target.asset) for target in found.targets}
    assert len(surveys) == 14
    for suffix in ("fbx", "gltf", "obj"):
        bottle = surveys[f"ketchup.{suffix}"]
        assert np.multiply(bottle.extent, bottle.metres_per_unit) == pytest.approx(
            [0.3, 0.7785, 0.3], abs=1e-3
        )
        assert (bottle.up, len(bottle.textures)) == ("y", 1)
    painted = {name for name, survey in surveys.items() if survey.painted}
    assert painted == {"pencil.blend", "featuretype.STL", "wrench.stl", "UtahTeapot.usd"}
    for name, pose in (
        ("CesiumMan", at(0, -0.75, 1.2)),
        ("VertexColorTest", at(0, 0, 1.2, np.diag([1, -1, -1]))),
    ):
        asset = next(target.asset for target in found.targets if target.class_name == name)
        shot = stage.shoot(stage.thing("plain", pose, asset=asset))
        on_model = shot.rgb[decoded(shot.annotations[0]["segmentation"])]
        assert (np.ptp(on_model, axis=1) > 50).mean() > 0.02, f"{name} has lost its colours"


def test_archives_with_a_texture_of_one_name_keep_their_own(stage, tmp_path):
    shading = """def Material "m" {
token outputs:surface.connect = </egg/m/s.outputs:surface>
def Shader "s" {
uniform token info:id = "UsdPreviewSurface"
color3f inputs:diffuseColor.connect = </egg/m/t.outputs:rgb>
token outputs:surface
}
def Shader "t" {
uniform token info:id = "UsdUVTexture"
asset inputs:file = @tex.png@
float3 outputs:rgb
}
}
rel material:binding = </egg/m>
}"""
    for channel in (0, 2):
        write_png(tmp_path / "tex.png", [[np.eye(3)[channel] * 230]])
        with zipfile.ZipFile(tmp_path / f"{channel}.usdz", "w") as archive:
            archive.writestr("a.usda", usda(BOX).rstrip().removesuffix("}") + shading)
            archive.write(tmp_path / "tex.png", "tex.png")
        thing = stage.thing("plain", at(0, 0, 2), asset=Asset(ModelFile(tmp_path / f"{channel}.usdz")))
        middle = stage.shoot(thing).rgb[32, 32].astype(int)
        assert middle[channel] > middle[2 - channel] + 40


def test_a_huge_texture_still_shows(stage, tmp_path):
    write_png(tmp_path / "wide.png", np.repeat(np.repeat(RED_THEN_BLUE, 512, axis=1), 4, axis=0))
    (tmp_path / "a.obj").write_text(TEXTURED_OBJ)
    (tmp_path / "m.mtl").write_text("newmtl m\nmap_Kd wide.png\n")
    thing = stage.thing("plain", at(0, 0, 1), asset=Asset(ModelFile(tmp_path / "a.obj")))
    assert stage.ask("survey", thing.asset).textures == (("wide.png", 8192, 4),)
    for _ in range(2):
        assert stage.shoot(thing).rgb[24, [19, 44]].argmax(axis=1).tolist() == [0, 2]


def test_a_stray_vertex_does_not_change_the_unit(stage, tmp_path):
    stray = trimesh.Trimesh([*BOX.vertices / 10, (5, 0, 0)], BOX.faces, process=False)
    stray.export(tmp_path / "a.ply")
    assert stage.ask("survey", Asset(ModelFile(tmp_path / "a.ply"))).metres_per_unit == 1
