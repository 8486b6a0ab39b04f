"""Paint the agents' world: assets/agents/parts.webp and meadow.webp.

python experiments/agents/paint.py [parts | meadow]

Points are complex numbers, and an image runs from -1 to 1 along x. Mid-grey will take an
agent's own colour. Light falls from straight above, since a part is drawn at any angle.
"""

import sys

import numpy as np
from PIL import Image, ImageColor, ImageDraw
from scipy import ndimage

from animalcule.assets import ASSETS
from animalcule.worlds.agents.art import MEADOW_CELLS, Part

SIDE, FINE, TILE = 256, 384, 1152
INK, IVORY = np.array([0.05, 0.05, 0.09]), "#fff6e0"


def turn(angle):
    return np.exp(1j * np.asarray(angle))


def curve(*points, closed=True):
    """Cut the corners of a polygon until it is smooth. A point given twice stays sharp."""
    line = np.array(points, complex)
    for _ in range(4):
        start, end = (line, np.roll(line, -1)) if closed else (line[:-1], line[1:])
        cut = np.column_stack([0.75 * start + 0.25 * end, 0.25 * start + 0.75 * end]).ravel()
        line = cut if closed else np.array([line[0], *cut, line[-1]])
    return line


def mirrored(*half):
    return curve(*half, *np.conj(half[::-1]))


def oval(middle, length, width=None, angle=0):
    round_it = turn(np.linspace(0, 2 * np.pi, 64))
    return middle + turn(angle) * (length * round_it.real + 1j * (width or length) * round_it.imag)


def stroke(points, *widths):
    """A band along a curve, which passes through these half-widths."""
    line = curve(*points, closed=False)
    along = np.cumsum(abs(np.diff(line, prepend=line[0])))
    aside = 1j * turn(np.angle(np.gradient(line)))
    aside *= np.interp(along, np.linspace(0, along[-1], len(widths)), widths)
    return np.concatenate([line + aside, (line - aside)[::-1]])


def both(shape):
    return shape, np.conj(shape)


def rgb(colour):
    return (
        np.array(ImageColor.getrgb(colour)) / 255 if isinstance(colour, str) else np.full(3, colour)
    )


class Painting:
    def __init__(self, aspect=1.0, ink=0.045):
        self.aspect, self.ink, rows = aspect, ink, round(FINE * aspect)
        y, x = np.mgrid[:rows, :FINE] + 0.5
        self.at = (2 * x / FINE - 1) + 1j * aspect * (2 * y / rows - 1)
        self.colour, self.cover = np.zeros((rows, FINE, 3)), np.zeros((rows, FINE))

    def mask(self, *shapes):
        large = Image.new("L", (3 * FINE, 3 * len(self.cover)))
        for shape in shapes:
            corners = (shape + 1 + 1j * self.aspect) * 1.5 * FINE
            ImageDraw.Draw(large).polygon([(z.real, z.imag) for z in corners], 255)
        return np.asarray(large.reduce(3), np.float32) / 255

    def lay(self, colour, cover):
        self.colour += (colour - self.colour) * cover[..., None]
        self.cover += (1 - self.cover) * cover

    def flat(self, colour, *shapes, opacity=1.0, blur=0.0, inside=False):
        cover = ndimage.gaussian_filter(self.mask(*shapes), blur * FINE / 2) * opacity
        self.lay(rgb(colour), cover * (self.cover > 0.99) if inside else cover)

    def solid(self, colour, *shapes, tip=None, ink=1.0, puff=0.5):
        """A rounded, outlined thing, which shades what is under it. It turns to `tip` along x."""
        mask = self.mask(*shapes)
        self.colour *= 1 - 0.55 * ndimage.gaussian_filter(mask, FINE / 45)[..., None]
        soft = ndimage.gaussian_filter(mask, 1.6)
        rim = ndimage.distance_transform_edt(soft < 0.5) * 2 / FINE
        self.lay(INK, ndimage.gaussian_filter(1.0 * (rim < ink * self.ink), 0.8))
        depth = ndimage.distance_transform_edt(soft > 0.5)
        depth = ndimage.gaussian_filter(depth, 0.22 * depth.max())
        dome = np.sqrt(1 - (1 - depth / depth.max()) ** 2)[..., None]
        base = rgb(colour)
        if tip is not None:
            x = self.at.real
            share = ((x - x[mask > 0].min()) / np.ptp(x[mask > 0])).clip(0, 1)[..., None]
            base = base + (rgb(tip) - base) * share**1.5
        shade = 1 - puff * (1 - dome) * np.array([1.5, 1.35, 1.0])
        self.lay((base * shade + 0.16 * puff * dome**6).clip(0, 1), mask)

    def image(self):
        layers = np.dstack([self.colour, self.cover]).clip(0, 1) * 255 + 0.5
        whole = Image.frombytes("RGBa", self.cover.shape[::-1], layers.astype(np.uint8).tobytes())
        return np.asarray(whole.resize((SIDE, SIDE), Image.Resampling.HAMMING).convert("RGBA"))


def shell():
    p = Painting()
    p.solid(0.66, oval(0.3, 0.64, 0.7))
    plates = np.linspace(0.95, 2 * np.pi - 0.95, 11)
    for group in plates[::2], plates[1::2]:
        p.solid(0.66, *(oval(-0.06 + 0.7 * turn(a), 0.19, 0.2, a) for a in group), ink=0.9)
    p.solid(0.5, mirrored(0.5 + 0.3j, 0.3 + 0.76j, -0.45 + 0.78j, -0.86 + 0.3j), ink=0.6, puff=0.7)
    return p


def plumage():
    p = Painting()
    for x, spread, tone in (-0.56, 0.3, 0.36), (-0.3, 0.56, 0.42), (0, 0.62, 0.48):
        for y in np.linspace(1, 0, 3) * spread:
            p.solid(tone, *both(oval(x + 1j * y + 0.25 * y * y, 0.38, 0.19, -0.75 * y)), ink=0.7)
    p.solid(0.5, mirrored(0.98 + 0.3j, 0.5 + 0.76j, -0.1 + 0.56j, -0.62 + 0.1j), tip=0.68, ink=0.7)
    return p


def armour():
    p = Painting()
    for x, y in (-0.52, 0.26), (-0.2, 0.4), (0.16, 0.48):
        quill = stroke(
            [x + 0.1 + 0.8j * y, x + 0.06 + 1j * (y + 0.3), x - 0.36 + 1j * (y + 0.45)],
            0.16,
            0.1,
            0.004,
        )
        p.solid(IVORY, *both(quill), puff=0.3)
    for x, y, tone in (-0.62, 0.36, 0.38), (-0.32, 0.52, 0.42), (0.0, 0.64, 0.46):
        edge, back = x - 0.24 + 1j * y, x - 0.33
        p.solid(
            tone,
            mirrored(x + 0.4 + 0.5j * y, x + 0.14 + 1j * y, edge, edge, x - 0.12 + 0.4j * y, back),
            puff=0.65,
        )
    horn = 0.04 + 0.8j
    p.solid(
        0.5,
        mirrored(0.97 + 0.16j, 0.8 + 0.52j, 0.45 + 0.74j, horn, horn, 0.26 + 0.4j, 0.04),
        puff=0.65,
    )
    return p


def fin():
    p = Painting(0.6, 0.05)
    tips = [0.93 - 0.4j, 0.8 - 0.08j, 0.58 + 0.2j, 0.28 + 0.42j, -0.08 + 0.5j]
    p.solid(
        0.42, curve(-0.98 - 0.2j, -0.1 - 0.56j, tips[0], *tips, -0.98 + 0.2j), tip=0.85, puff=0.2
    )
    p.flat(
        0.22,
        *(stroke([-0.9, z / 2 - 0.45 - 0.12j, z], 0.035, 0.008) for z in tips),
        opacity=0.7,
        inside=True,
    )
    return p


def paddle():
    p = Painting(0.6, 0.07)
    toes = [0.56 - 0.38j, 0.78, 0.56 + 0.38j]
    p.solid(
        0.72,
        curve(
            -0.1, toes[0], toes[0], 0.46 - 0.13j, toes[1], toes[1], 0.46 + 0.13j, toes[2], toes[2]
        ),
        puff=0.2,
    )
    digits = [stroke([-0.1, z / 2, z], 0.11, 0.06) for z in toes] + [oval(z, 0.125) for z in toes]
    p.solid(0.42, stroke([-0.95, -0.5 - 0.22j, 0.08], 0.26, 0.22, 0.13), *digits, tip=0.62)
    return p


def leg():
    p = Painting(0.5, 0.07)
    p.solid(
        IVORY,
        *(
            stroke([0.5 + 0.08j, 0.7 + 0.1j + 0.6 * z, 0.88 + 0.18j + z], 0.1, 0.07, 0.005)
            for z in (-0.2j, 0.2j - 0.14)
        ),
        puff=0.3,
    )
    p.solid(
        0.42,
        stroke([-0.1 - 0.2j, 0.25 - 0.12j, 0.52 + 0.08j], 0.15, 0.17, 0.14),
        oval(0.52 + 0.08j, 0.16),
    )
    p.solid(
        0.48,
        stroke([-0.95 + 0.1j, -0.5 - 0.04j, -0.08 - 0.2j], 0.22, 0.27, 0.18),
        oval(-0.08 - 0.2j, 0.19),
    )
    return p


def fluke():
    p = Painting(0.8, 0.05)
    tip = 0.93 + 0.72j
    p.solid(
        0.42, mirrored(-0.5 + 0.05j, 0.05 + 0.55j, tip, tip, 0.62 + 0.3j, 0.4), tip=0.85, puff=0.2
    )
    rays = [
        stroke([-0.3, 0.1 + 0.5j * y, 0.42 + 0.62 * abs(y) + 1j * y], 0.03, 0.008)
        for y in np.linspace(-0.62, 0.62, 8)
    ]
    p.flat(0.22, *rays, opacity=0.7, inside=True)
    p.solid(0.44, mirrored(-0.98 + 0.42j, -0.4 + 0.24j, 0.16 + 0.08j))
    return p


def newt_tail():
    p, spine = Painting(0.4, 0.045), [-0.95, -0.3 - 0.1j, 0.35 + 0.14j, 0.94 - 0.06j]
    p.solid(0.74, stroke(spine, 0.24, 0.29, 0.28, 0.25, 0.17, 0.005), puff=0.2)
    p.solid(0.44, stroke(spine, 0.24, 0.17, 0.1, 0.005), ink=0.3)
    return p


def whip():
    p = Painting(0.4, 0.05)
    p.solid(
        IVORY,
        curve(
            0.4 - 0.18j,
            0.4 - 0.18j,
            0.66 - 0.1j,
            0.96,
            0.96,
            0.66 + 0.1j,
            0.4 + 0.18j,
            0.4 + 0.18j,
            0.48,
        ),
        puff=0.3,
    )
    for x in np.linspace(0.34, -0.7, 5):
        p.solid(0.4, oval(x, 0.22, 0.17 - 0.17 * x))
    return p


def muzzle():
    p = Painting(1, 0.1)
    p.solid(
        IVORY,
        *both(curve(0.2 + 0.03j, 0.9 + 0.03j, 0.9 + 0.03j, 0.92 + 0.34j, 0.2 + 0.4j)),
        ink=0.7,
        puff=0.2,
    )
    p.solid(0.72, *both(oval(0.05 + 0.34j, 0.52, 0.54)), oval(-0.3, 0.58, 0.75))
    p.flat(0.12, *both(oval(0.24 + 0.3j, 0.08, 0.13, -0.4)))
    return p


def beak():
    p = Painting(0.6, 0.08)
    p.solid(0.44, mirrored(-0.95 + 0.5j, -0.1 + 0.46j, 0.94), tip=0.7)
    p.flat(0.15, stroke([-0.2, 0.3, 0.85], 0.005, 0.025, 0.01), *both(oval(-0.1 + 0.2j, 0.1, 0.04)))
    return p


def fang():
    """The left one, whose teeth face +y."""
    p = Painting(0.5, 0.05)
    for x, y in (-0.3, -0.16), (0.02, -0.2), (0.32, -0.14):
        p.solid(
            IVORY,
            stroke([x + 1j * y, x + 0.03 + 1j * (y + 0.2), x + 1j * (y + 0.42)], 0.15, 0.09, 0.004),
            ink=0.8,
            puff=0.25,
        )
    p.solid(
        0.42,
        stroke(
            [-0.9 + 0.1j, -0.3 - 0.34j, 0.55 - 0.32j, 0.92 + 0.38j], 0.22, 0.22, 0.18, 0.12, 0.004
        ),
        tip=0.95,
    )
    return p


def eye():
    p = Painting(1, 0.14)
    p.solid("#ffffff", oval(0, 0.84), puff=0.25)
    p.flat(0.45, oval(0.2, 0.58))
    p.flat(0.03, oval(0.25, 0.4))
    p.flat(1.0, oval(0.08 - 0.22j, 0.15))
    return p


def slit_eye():
    p = Painting(1, 0.16)
    p.solid(0.56, oval(0, 0.82), puff=0.45)
    p.flat(0.02, mirrored(0.8, 0.1 + 0.3j, -0.62))
    p.flat(1.0, oval(-0.1 - 0.36j, 0.13))
    return p


def feeler():
    p = Painting(0.3, 0.05)
    p.solid(0.36, stroke([-0.95, -0.1 - 0.2j, 0.7], 0.07, 0.035))
    p.solid(0.72, oval(0.72, 0.2, 0.17))
    return p


def horn():
    p = Painting(0.25, 0.035)
    p.solid(0.48, mirrored(-0.99 + 0.22j, -0.7 + 0.19j, 0.97), tip=1.0)
    rings = [
        stroke([x - 0.05 - 0.1j * (1 - x), x + 0.04, x + 0.05 + 0.1j * (1 - x)], 0.014, 0.014)
        for x in np.linspace(-0.7, 0.4, 6)
    ]
    p.flat(0.15, *rings, opacity=0.6, inside=True)
    return p


def pincer():
    p = Painting(1, 0.11)
    p.solid(
        0.5,
        *both(stroke([-0.5 + 0.1j, -0.1 + 0.8j, 0.6 + 0.62j, 0.86 + 0.22j], 0.24, 0.24, 0.01)),
        oval(-0.48, 0.4),
        tip=0.9,
    )
    return p


def egg():
    p = Painting(1, 0.1)
    p.solid(0.86, oval(0, 0.88, 0.72), puff=0.4)
    p.flat(0.45, *(oval(0.17 * k**0.6 * turn(2.4 * k), 0.07 + 0.03 * (k % 3)) for k in range(1, 8)))
    return p


def hoar():
    p, rng = Painting(), np.random.default_rng(3)
    for k in range(7):
        crack = np.linspace(0.9, 0.3 + 0.2 * rng.random(), 4) * turn(
            0.9 * k + rng.normal(0, 0.16, 4)
        )
        p.flat(0.06, stroke(crack, 0.03, 0.004), opacity=0.75)
    for k in range(16):
        patch = (0.5 + 0.3 * rng.random()) * turn(2.4 * k)
        p.flat(
            0.92,
            *(
                oval(patch + 0.09 * rng.random() * turn(a), 0.02 + 0.045 * rng.random())
                for a in range(4)
            ),
            opacity=0.85,
        )
    return p


def gash():
    p = Painting(1, 0.05)
    cuts = [
        stroke(
            [-0.8 + abs(y) / 2 + 1j * y, 1j * (y - 0.16), 0.85 - abs(y) / 2 + 1j * y],
            0.004,
            0.11,
            0.12,
            0.004,
        )
        for y in (-0.42, 0.04, 0.5)
    ]
    p.flat("#ff1020", *cuts, blur=0.09, opacity=1.0)
    p.solid("#ff2a30", *cuts, oval(-0.62 + 0.76j, 0.07), oval(0.7 - 0.68j, 0.06), puff=0.3)
    return p


def glow():
    p = Painting()
    edge = ((1 - abs(p.at)) / 0.55).clip(0, 1)
    p.lay(rgb(0.5), edge * edge * (3 - 2 * edge))
    return p


def bones():
    p = Painting(1, 0.035)
    for x, y in (-0.5, 0.42), (-0.24, 0.62), (0.02, 0.7), (0.26, 0.62):
        p.solid(
            0.88,
            *both(stroke([x, x + 0.1 + 0.7j * y, x - 0.16 + 1j * y], 0.06, 0.055, 0.015)),
            puff=0.3,
        )
    p.solid(0.88, *(oval(x, 0.08, 0.09 + 0.04 * x) for x in np.linspace(-0.86, 0.36, 10)), puff=0.3)
    p.solid(0.92, mirrored(0.98 + 0.13j, 0.76 + 0.18j, 0.62 + 0.4j, 0.34 + 0.24j), puff=0.3)
    p.flat(0.08, *both(oval(0.62 + 0.14j, 0.08, 0.07)))
    return p


def fruit():
    p = Painting(1, 0.07)
    p.solid("#5fae3c", oval(-0.5 - 0.42j, 0.42, 0.2, 0.6), oval(-0.56 + 0.3j, 0.36, 0.18, -0.5))
    for at in -0.1 + 0.46j, 0.06 - 0.42j, 0.46 + 0.14j:
        p.solid("#ffc21f", oval(at, 0.43), puff=0.4)
        p.flat("#fffbe0", oval(at - 0.12 - 0.14j, 0.1), opacity=0.9)
    return p


def meat():
    p = Painting(1, 0.06)
    p.solid(IVORY, stroke([0, 0.4, 0.75], 0.12, 0.1), *both(oval(0.77 + 0.12j, 0.15)), puff=0.3)
    p.solid("#e0403c", mirrored(-0.98 + 0.4j, -0.45 + 0.68j, 0.1 + 0.36j, 0.44 + 0.14j))
    p.flat(
        "#ffc4b4",
        *(
            stroke([x - 0.32j * y, x + 0.16, x + 0.32j * y], 0.005, 0.04, 0.005)
            for x, y in ((-0.66, 1), (-0.42, 1.2), (-0.16, 0.8))
        ),
    )
    return p


def toadstools():
    p = Painting(1, 0.05)
    for at, size in (
        (-0.58 + 0.42j, 0.27),
        (0.56 + 0.5j, 0.22),
        (0.5 - 0.46j, 0.33),
        (-0.14 - 0.08j, 0.48),
    ):
        p.solid("#b43fd6", oval(at, size), puff=0.6)
        p.flat(
            "#f6dcff",
            *(
                oval(at + size * 0.28 * k**0.5 * turn(2.4 * k), size * (0.16 - 0.01 * k))
                for k in range(7)
            ),
        )
    return p


def marking(*shapes):
    p = Painting()
    p.flat(0.1, *shapes, blur=0.035, opacity=0.8)
    p.flat(0.55, *shapes)
    return p


def spots():
    places = (0.5 + 0.36j, 0.2), (-0.04 + 0.62j, 0.23), (-0.56 + 0.34j, 0.17), (0, 0.2)
    return marking(*(spot for at, size in places for spot in both(oval(at, size))))


def chevrons():
    rows = (0.8, 0.8), (0.25, 0.7), (-0.3, 0.46)
    return marking(
        *(
            stroke([x - 0.55 - 1j * y, x + 0.15, x - 0.55 + 1j * y], 0.01, 0.14, 0.01)
            for x, y in rows
        )
    )


def stripes():
    lines = [0.85, 0, -0.9], [0.65 + 0.36j, 0.7j, -0.7 + 0.3j], [0.65 - 0.36j, -0.7j, -0.7 - 0.3j]
    return marking(*(stroke(line, 0.02, 0.13, 0.13, 0.01) for line in lines))


def eyespots():
    p = marking(*both(oval(0.1 + 0.46j, 0.42, 0.36)), oval(-0.62, 0.18))
    p.flat(0.16, *both(oval(0.1 + 0.46j, 0.23, 0.18)))
    return p


def diamonds():
    corners = np.array([1, 1j, -1, -1j])
    places = (0.42, 0.4), (-0.42, 0.4), (0.6j, 0.24), (-0.6j, 0.24)
    return marking(*(at + size * corners for at, size in places))


def star():
    return marking(
        oval(0, 0.17), *(oval(0.56 * turn(a), 0.28, 0.13, a) for a in np.arange(7) * 2 * np.pi / 7)
    )


def noise(rng, wavelength):
    """It wraps round the tile. The wavelength is in cells."""
    frequency = np.hypot(np.fft.fftfreq(TILE)[:, None], np.fft.rfftfreq(TILE)) * TILE / MEADOW_CELLS
    spectrum = np.fft.rfft2(rng.normal(size=(TILE, TILE))) * np.exp(
        -((frequency * wavelength) ** 2)
    )
    waves = np.fft.irfft2(spectrum)
    return (waves - waves.mean()) / waves.std()


def spread(rng, count):
    """Points of the tile, each far from those before it."""
    points = rng.random((1, 2))
    while len(points) < count:
        tries = rng.random((6, 2))
        gaps = np.linalg.norm((tries[:, None] - points + 0.5) % 1 - 0.5, axis=2).min(axis=1)
        points = np.vstack([points, tries[gaps.argmax()]])
    return (points * TILE).astype(int)


def patch(middle, reach):
    """The tile's pixels round a point, and where each lies from it."""
    y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    return ((y + middle[1]) % TILE, (x + middle[0]) % TILE), x + 1j * y


def leaves(rng):
    """Each with the cover at which it is grown, its place, length, angle, width and tone."""
    places, cell = spread(rng, 5 * MEADOW_CELLS**2), TILE / MEADOW_CELLS
    for rank, place in enumerate(places):
        count, width, size = [(9, 0.27, 0.36), (15, 0.1, 0.44), (5, 0.42, 0.24), (12, 0.2, 0.42)][
            rng.integers(4)
        ]
        size, tone, first = (
            size * cell * rng.uniform(0.75, 1.15),
            rng.uniform(0.5, 0.82),
            rng.random() * 7,
        )
        for k in range(count):
            age = k / count
            grown = 0.05 + 0.72 * rank / len(places) + 0.2 * age
            angle = first + k * (2.4 if count > 5 else 2 * np.pi / count)
            yield grown, place, size * (0.6 + 0.45 * age), angle, width, tone + 0.14 - 0.24 * age


def meadow():
    """The leaves that grow first lie on top, so each pixel only ever shows one."""
    rng = np.random.default_rng(1)
    cover, shade = np.ones((TILE, TILE)), np.zeros((TILE, TILE))
    for grown, place, length, angle, width, tone in sorted(leaves(rng), key=lambda leaf: -leaf[0]):
        where, at = patch(place, int(length) + 8)
        for offset, is_leaf in (1.5 + 2.5j, False), (0, True):
            local = (at - offset) / (length * turn(angle))
            u, v = local.real, local.imag - 0.12 * local.real**2
            depth = 2.6 * width * u.clip(0) ** 0.8 * (1 - u) - abs(v) + u.clip(max=0)
            mask = (depth * length + (0.5 if is_leaf else 1.3)).clip(0, 1)
            lit = tone + 0.1 * (u - 0.6) - 0.07 * np.tanh(v * length) * np.sin(angle + 2.2)
            cover[where] += (np.minimum(grown - 0.04 * (1 - u), cover[where]) - cover[where]) * mask
            shade[where] += (lit - shade[where]) * mask if is_leaf else -0.45 * shade[where] * mask

    soil = 0.5 + 0.035 * noise(rng, 0.9) + 0.025 * noise(rng, 0.22) + 0.018 * noise(rng, 0.06)
    for place in spread(rng, 4 * MEADOW_CELLS**2):
        size = 1.6 + 6 * rng.random() ** 5
        where, at = patch(place, int(1.6 * size) + 4)
        squash = turn(rng.random() * 7)
        for offset, tone in (0.35 + 0.5j, 0.24), (0, 0.76 - 0.12 * (at.real + at.imag) / size):
            local = (at - offset * size**0.8) * squash
            mask = (size + 0.5 - np.hypot(local.real, 1.3 * local.imag)).clip(0, 1)
            soil[where] += (tone - soil[where]) * mask
    ripples = np.exp(-((noise(rng, 0.55) / 0.16) ** 2)) * (0.5 + 0.4 * noise(rng, 1.2)).clip(0, 1)
    cover = ndimage.gaussian_filter(cover, 0.7, mode="wrap")  # or its contours would be stairs
    return (np.vstack([cover, shade, soil, ripples]).clip(0, 1) * 255).astype(np.uint8)


def parts():
    return np.vstack([globals()[part.name.lower()]().image() for part in Part])


if __name__ == "__main__":
    for name in sys.argv[1:] or ("parts", "meadow"):
        Image.fromarray({"parts": parts, "meadow": meadow}[name]()).save(
            ASSETS / f"agents/{name}.webp", quality=88
        )
