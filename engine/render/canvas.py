"""Draws frames with OpenGL, into a framebuffer of its own."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from ...assets import asset_text
from ..ecs.components import Array
from ..ecs.services import View
from ..errors import InputError
from .backdrop import Backdrop
from .camera import Size
from .colours import rgba
from .drawables import PLAIN, Afterimage, Picture
from .frame import Frame
from .magnify import patches
from .packing import Dissolve, Packed, Quads, Tiles
from .splat import PREMULTIPLIED

_FADE = """uniform vec2 fade;  // the ground, and the share of the difference from it that is kept
vec4 shade(vec2 uv) {
    vec3 away = abs(texture(pixels, vec2(uv.x, 1.0 - uv.y)).rgb - fade.x);
    return vec4(abs(max(away * fade.y - 0.002, 0.0) - fade.x), 1.0);
}"""
_MIX = """uniform float share;
vec4 shade(vec2 uv) { return vec4(texture(pixels, vec2(uv.x, 1.0 - uv.y)).rgb, share); }"""
_WHOLE = (-1, 1, 1, -1)
_MOST_SHEETS = 8
_QUAD_INDICES = np.array([0, 1, 2, 2, 1, 3], np.uint32)


class Canvas:
    def __init__(self, context: Any, size: Size, is_software: bool = False) -> None:
        """On software OpenGL, a slow background is redrawn over several frames, and no picture
        is drawn twice to dissolve it.
        """
        from arcade.gl import BufferDescription

        self._gl, self._is_software = context, is_software
        self._programs: dict[str, Any] = {}
        self._textures: dict[int, Any] = {}
        self._sent: dict[int, Array] = {}
        self._textures_used = 0
        self._sheets: dict[int, tuple[Array, Any]] = {}
        corners = context.buffer(data=np.array([0, 0, 1, 0, 0, 1, 1, 1], np.float32).tobytes())
        self._rectangle = context.geometry(
            [BufferDescription(corners, "2f", ["corner"])], mode=context.TRIANGLE_STRIP
        )
        self._corners = context.buffer(reserve=48)
        self._patches = context.geometry(
            [BufferDescription(self._corners, "2f", ["corner"])], mode=context.TRIANGLES
        )
        self._vertices, self._indices = context.buffer(reserve=112), context.buffer(reserve=4)
        layout = BufferDescription(self._vertices, "4f 2f 4f1", ["place", "form", "colour"])
        self._quads = context.geometry([layout], self._indices, mode=context.TRIANGLES)
        self.size = (0, 0)
        self.resize(size)

    def resize(self, size: Size) -> None:
        if max(size) > (most := self._gl.info.MAX_TEXTURE_SIZE):
            raise InputError(f"this graphics driver draws at most {most} pixels a side.")
        if size != self.size:
            self.size = size
            self.target, self._lingering = self._framebuffer(), self._framebuffer()
            self._backdrop = Backdrop(self._framebuffer()) if self._is_software else None
            self._lingers_in: object = None
            self._spare: Any = None

    def _framebuffer(self) -> Any:
        return self._gl.framebuffer(color_attachments=[self._gl.texture(self.size)])

    def draw(self, frame: Frame) -> None:
        gl = self._gl
        self._textures_used = 0
        with self.target.activate(), gl.enabled_only(gl.BLEND):
            for item in self._begin(frame):
                self._blend(premultiplied=False)
                if isinstance(item, Picture):
                    self._picture_drawer(item, frame.view)()
                elif isinstance(item, Dissolve):
                    self._draw_dissolve(item, frame.view)
                elif isinstance(item, Quads):
                    self._draw_quads(item, frame.view)
                else:
                    self._draw_afterimage(item, (frame.view, tuple(frame.overlays)))
        if not any(isinstance(item, Afterimage) for item in frame.items):
            self._lingers_in = None
        gl.gc()

    def _blend(self, premultiplied: bool) -> None:
        gl = self._gl
        own = gl.ONE if premultiplied else gl.SRC_ALPHA
        gl.blend_func = (own, gl.ONE_MINUS_SRC_ALPHA, gl.ZERO, gl.ONE)

    def _begin(self, frame: Frame) -> Sequence[Packed]:
        """Lay the ground, and return what is left to draw."""
        first = next(iter(frame.items), None)
        if self._backdrop and isinstance(first, Picture) and first.lag:
            self._backdrop.draw(first, frame, self.target, partial(self._picture_drawer, first))
            return frame.items[1:]
        if self._backdrop:
            self._backdrop.forget()
        self.target.clear(color=tuple(rgba(frame.background).tolist()))
        return frame.items

    def pixels_of(self, frame: Frame, size: Size) -> Array:
        """Draw it, and read back RGBA rows from the top."""
        self.resize(size)
        self.draw(frame)
        pixels = np.frombuffer(self.target.read(components=4), np.uint8)
        return pixels.reshape(self.size[1], self.size[0], 4)[::-1]

    def _program(self, name: str, insert: str) -> Any:
        if name + insert not in self._programs:
            self._programs[name + insert] = self._gl.program(
                vertex_shader=asset_text(f"shaders/{name}.vert"),
                fragment_shader=asset_text(f"shaders/{name}.frag").replace("INSERT", insert),
            )
        return self._programs[name + insert]

    def _upload(self, pixels: Array, smooth: bool, seamless: bool) -> Any:
        """The nth picture of each frame reuses the nth texture."""
        gl, slot = self._gl, self._textures_used
        self._textures_used += 1
        if self._sent.get(slot) is not pixels:
            self._send(slot, pixels)
        texture = self._textures[slot]
        texture.filter = (gl.LINEAR, gl.LINEAR if smooth else gl.NEAREST)
        texture.wrap_x = texture.wrap_y = gl.REPEAT if seamless else gl.CLAMP_TO_EDGE
        return texture

    def _send(self, slot: int, whole: Array) -> None:
        gl = self._gl
        stride = -(-max(whole.shape[:2]) // gl.info.MAX_TEXTURE_SIZE)
        pixels = np.ascontiguousarray(whole[::stride, ::stride])
        size, channels = pixels.shape[1::-1], pixels[0, 0].size
        dtype = "f1" if pixels.dtype == np.uint8 else "f4"
        texture = self._textures.get(slot)
        form = texture and (texture.size, texture.components, texture.dtype)
        if texture is None or form != (size, channels, dtype):
            self._textures[slot] = texture = gl.texture(size, components=channels, dtype=dtype)
        texture.write(pixels.data if pixels.flags.writeable else pixels.tobytes())
        self._sent[slot] = whole

    def _picture_drawer(self, picture: Picture, view: View) -> Callable[[], None]:
        """Bind its textures, and set its uniforms and blending."""
        assert picture.rect is not None
        left, top, width, height = map(float, picture.rect)
        program = self._program("picture", picture.shader or PLAIN)
        images = {"pixels": picture.pixels, **picture.textures}
        shifts = picture.shifts if isinstance(picture, Tiles) else [(0, 0)]
        seamless = isinstance(picture, Tiles) and picture.seamless
        textures = [self._upload(pixels, picture.smooth, seamless) for pixels in images.values()]
        for unit, (name, texture) in enumerate(zip(images, textures, strict=True)):
            texture.use(unit)
            program.set_uniform_safe(name, unit)
        rows, columns = picture.pixels.shape[:2]
        uniforms = {"texel": (1 / columns, 1 / rows), "zoom": width / view.pixel / columns}
        _set_uniforms(program, {**uniforms, **picture.uniforms})
        self._blend(premultiplied=picture.shader is PREMULTIPLIED)
        shape, count = self._rectangle, 4
        if picture.where is not None:
            triangles = patches(picture.where, width / view.pixel)
            self._corners.orphan(size=max(triangles.nbytes, 48))
            self._corners.write(triangles.tobytes())
            shape, count = self._patches, len(triangles)

        def draw() -> None:
            for shift in shifts if count else ():
                corners = np.add([(left, top), (left + width, top + height)], shift)
                area = ((corners - view[:2]) / view[2:4] * 2 - 1) * (1, -1)
                _set_uniforms(program, {"area": area})
                shape.render(program, vertices=count)

        return draw

    def _draw_dissolve(self, dissolve: Dissolve, view: View) -> None:
        """Each picture goes over its own copy of what is there, and the results are mixed."""
        if self._is_software:
            self._picture_drawer(dissolve.new, view)()
            return
        self._spare = self._spare or self._framebuffer()
        self._gl.copy_framebuffer(self.target, self._spare, depth=False)
        for target, picture in ((self._spare, dissolve.new), (self.target, dissolve.old)):
            target.use(force=True)
            self._picture_drawer(picture, view)()
        program = self._program("picture", _MIX)
        self._spare.color_attachments[0].use(0)
        _set_uniforms(program, {"area": _WHOLE, "share": dissolve.share})
        self._rectangle.render(program)

    def _draw_quads(self, quads: Quads, view: View) -> None:
        count = len(quads.vertices) // 4
        if self._indices.size < count * _QUAD_INDICES.nbytes:
            indices = (4 * np.arange(2 * count, dtype=np.uint32)[:, None] + _QUAD_INDICES).tobytes()
            self._indices.orphan(size=len(indices))
            self._indices.write(indices)
        self._vertices.orphan(size=quads.vertices.nbytes)
        self._vertices.write(quads.vertices.data)
        program = self._program(quads.shader, quads.features)
        if quads.sheet is not None:
            self._sheet_texture(quads.sheet).use(0)
            self._blend(premultiplied=True)
        placing = {"camera": (view.left, view.top, 1 / view.pixel), "screen": self.size}
        _set_uniforms(program, {**placing, **quads.uniforms})
        self._quads.render(program, vertices=count * len(_QUAD_INDICES))

    def _sheet_texture(self, sheet: Array) -> Any:
        """Those last used are kept. Premultiplied, clear pixels add no colour to a small copy."""
        gl, (count, height, width, _) = self._gl, sheet.shape
        _, texture = self._sheets.pop(id(sheet), (sheet, None))
        if texture is None:
            pixels = Image.fromarray(sheet.reshape(-1, width, 4)).convert("RGBa").tobytes()
            texture = gl.texture_array((width, height, count), data=pixels)
            texture.build_mipmaps()
            texture.filter = (gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR)
            texture.wrap_x = texture.wrap_y = gl.CLAMP_TO_EDGE
        self._sheets = dict([*self._sheets.items(), (id(sheet), (sheet, texture))][-_MOST_SHEETS:])
        return texture

    def _draw_afterimage(self, afterimage: Afterimage, look: object) -> None:
        from pyglet import gl as raw

        if self._lingers_in == look:  # a moving camera would smear, and an old look would stay
            program = self._program("picture", _FADE)
            self._lingering.color_attachments[0].use(0)
            fade = (float(afterimage.dark), afterimage.persistence)
            _set_uniforms(program, {"area": _WHOLE, "fade": fade})
            raw.glBlendEquation(raw.GL_MIN if afterimage.dark else raw.GL_MAX)
            self._rectangle.render(program)
            raw.glBlendEquation(raw.GL_FUNC_ADD)
        self._gl.copy_framebuffer(self.target, self._lingering, depth=False)
        self.target.use(force=True)
        self._lingers_in = look


def _set_uniforms(program: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        numbers = np.asarray(value)
        program.set_uniform_safe(name, numbers.ravel().tolist() if numbers.ndim else numbers.item())
