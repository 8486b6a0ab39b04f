// The trail is read as a height: a thin film where it is low, and a wet tube where it is high, lit
// from the upper left. Close up the tube turns to glass.

vec4 shade(vec2 uv) {
    vec4 nearer = tones_at(uv - 0.45 * texel), further = tones_at(uv + 0.45 * texel);
    vec4 tones = 0.5 * (nearer + further);
    float level = highest(tones), slope = highest(further) - highest(nearer);
    float sharp = sharpness(level);

    vec4 share = tones * tones;
    share *= share;
    share *= share;
    vec3 hue = mixture(tones, share) / (dot(share, vec4(1.0)) + 1e-20);

    float into_film = (level - 0.19) * sharp, into_tube = (level - 0.41) * sharp;
    float film = unit(into_film + 0.5), tube = unit(into_tube + 0.5);
    float depth = unit((level - 0.41) * 2.5), rim = (1.0 - depth) * (1.0 - depth);
    float haze = (1.05 - 0.5 * closeness) * unit(level - 0.065);
    haze *= 1.0 - 0.4 * (1.0 - closeness) * unit(1.0 + 0.3 * into_tube);  // the tube's shadow
    float outside = haze + film * (0.05 + 0.3 * closeness * unit(2.0 - into_film));

    float solid = 0.7 + 0.35 * depth + 2.0 * slope;
    float glass = 0.34 + 0.6 * rim + 1.3 * slope + 0.5 * unit(2.5 - into_tube);
    float light = mix(outside, mix(solid, glass, closeness), tube);

    // The highlight is a soft sheen from afar, and close up a thin wet streak.
    float sheen = unit(slope * depth * 20.0 - 0.5), facing = unit(slope * 11.0 - 0.6);
    float streak = unit((0.06 * facing - 0.25 * abs(depth - 0.45)) * sharp * 1.6);
    float gleam = 0.35 * sheen * sheen * (1.0 - 0.8 * closeness) + 0.45 * closeness * facing * streak;
    // Shade deepens the hue, as it does in anything translucent.
    vec3 colour = unit(light) * hue * mix(hue, vec3(1.0), unit(0.3 + 0.7 * light));
    return vec4(GROUND + colour + (gleam + 0.4 * unit(light - 1.0)) * vec3(0.9, 0.9, 1.15), 1.0);
}
