// Draws each body as one shape: a membrane round its cells. `pixels` holds the colour of the body
// on a square, or of one that only cuts a corner of it; its alpha has a bit for each of the eight
// neighbours that this body covers. `forms` holds the colour of what is on the square, and as its
// alpha the kind, plus 16 times the way that an eye looks.
uniform sampler2D forms;
uniform float food, detail;  // an opacity, and how far the cells show through the membrane
uniform vec3 wall;

const int FOOD = 1, WALL = 2, MOUTH = 3, PRODUCER = 4, KILLER = 5, ARMOR = 6, EYE = 7, MOD_CELL = 9;

float cover(float distance) { return clamp(0.5 - distance * zoom, 0.0, 1.0); }

// The distance to the body. Only the four squares that meet at the nearest corner can matter.
float outline(vec2 p, int joins, bool own) {
    bool across = (joins & (p.x > 0.0 ? 2 : 8)) != 0, down = (joins & (p.y > 0.0 ? 4 : 1)) != 0;
    bool corner = (joins & (p.x > 0.0 ? (p.y > 0.0 ? 32 : 16) : (p.y > 0.0 ? 64 : 128))) != 0;
    vec2 q = abs(p);
    float along = 1.0 - q.x - q.y, aside = abs(q.x - q.y);
    // A neck between two cells is narrowest at the corner that they share.
    float passing = across && down ? 0.707 * along - 0.25 - 0.24 * aside * aside : 1.0;
    float neck = corner ? 0.707 * aside - 0.25 - 0.24 * along * along : 1.0;
    float cell = length(vec2(across ? 0.0 : q.x, down ? 0.0 : q.y)) - 0.47;
    return own ? min(cell, along < 0.75 ? neck : 1.0) : passing;
}

vec3 organelle(vec3 under, vec3 colour, vec2 p, int kind, int facing) {
    vec2 q = abs(p), gaze = vec2(facing == 1, facing == 2) - vec2(facing == 3, facing == 0);
    float across = max(q.x, q.y), taxi = q.x + q.y;
    float shape = length(p) - 0.33;
    shape = kind == KILLER ? 0.9 * min(q.x, q.y) + 0.4 * across - 0.19 : shape;
    shape = kind == ARMOR ? max(across, 0.72 * taxi) - 0.34 : shape;
    // Each kind has one round mark: a gullet, four grains, a pupil or a boss.
    vec2 mark = kind == PRODUCER ? q - 0.11 : kind == EYE ? p - 0.13 * gaze : p;
    float radius = kind == PRODUCER || kind == KILLER ? 0.075 : 0.17, spot = length(mark) - radius;
    spot = kind == ARMOR || kind == MOD_CELL ? abs(spot) - 0.035 : spot;
    vec3 ink = kind >= PRODUCER && kind <= ARMOR ? 0.6 + 0.4 * colour : 0.1 * colour;
    colour *= 0.98 - 0.35 * (p.x + p.y);
    return mix(under, mix(colour, ink, cover(spot)), cover(shape));
}

vec4 shade(vec2 uv) {
    vec2 place = min(uv, 0.999999) / texel, p = fract(place) - 0.5;
    vec4 body = texelFetch(pixels, ivec2(place), 0), form = texelFetch(forms, ivec2(place), 0);
    int joins = int(body.a * 255.0 + 0.5), code = int(form.a * 255.0 + 0.5), kind = code & 15;
    float edge = outline(p, joins, kind > FOOD), inside = cover(edge);
    // Killer cells glint at any distance, so that an arms race shows.
    vec3 colour = kind == KILLER && form.rgb != body.rgb ? 0.45 + 0.6 * form.rgb : body.rgb;
    float within = cover(edge + 0.03 + 0.6 / zoom);
#ifdef CLOSE  // software OpenGL pays for a branch even when it is not taken
    float rim = clamp(1.0 + 5.0 * edge, 0.0, 1.0);
    vec3 fine = body.rgb * mix(1.0, 0.24 + 0.3 * rim * rim, within * (0.3 + 0.7 * detail));
    vec2 grown = p / (0.72 + 0.28 * detail);
    fine = kind > WALL ? organelle(fine, form.rgb, grown, kind, code >> 4) : fine;
    colour = mix(colour, fine, min(8.0 * detail, 1.0));
#endif
    colour = all(lessThan(abs(body.rgb - wall), vec3(0.002))) ? wall * (1.35 - 0.8 * within) : colour;
    float crumb = kind == FOOD ? food * cover(length(p) - 0.17 - 0.45 / zoom) : 0.0;
    return vec4(inside > 0.0 ? colour : form.rgb, max(body.rgb == vec3(0.0) ? 0.3 * inside : inside, crumb));
}
