// A body of tissue in any outline, with a fringe of cilia. Its pictures face along x.
// `pixels` is the depth inside it, in radii, and `skin` its tone, its pallor and where cilia grow.
uniform sampler2D skin;
uniform vec2 facing;
uniform vec2 place;   // in radii
uniform vec4 colour;
uniform float reach;  // half the picture's side, in radii

vec4 shade(vec2 uv) {
    vec2 p = (uv * 2.0 - 1.0) * reach;
    vec2 own = vec2(dot(p, facing), p.y * facing.x - p.x * facing.y), at = own / reach * 0.5 + 0.5;
    float depth = texture(pixels, at).r, radius = zoom / (2.0 * reach * texel.x);  // in screen pixels
    vec3 tissue = texture(skin, at).rgb;
    // From afar the cells would only flicker.
    float detail = clamp(radius / 20.0 - 0.8, 0.0, 1.0);
    tissue.rg = mix(vec2(0.74, 0.5 * clamp(1.8 - depth * radius, 0.0, 1.0)), tissue.rg, detail);
    float lit = 1.0 + dot(p, vec2(-0.16, -0.22));
    vec3 body = mix(colour.rgb * 1.25 * tissue.r * lit, vec3(1.0), tissue.g * lit);

    // Cilia sway with the place, not the clock, so that they glide in slow motion as it does.
    float outward = clamp(-depth / (reach - 1.0), 0.0, 1.0);
    vec2 wave = sin(4.0 * (place + p));
    float strand = abs(fract(atan(own.y, own.x) * 11.459 + 0.45 * outward * outward * (wave.x + wave.y)) - 0.5);
    float hair = mix(0.3, clamp((0.17 - 0.12 * outward - strand) * radius / 11.459 + 0.5, 0.0, 1.0), detail);
    vec4 fringe = vec4(mix(colour.rgb, vec3(1.0), 0.5), hair * tissue.b * (1.0 - outward * outward));

    return mix(fringe, vec4(body, 1.0), clamp(depth * radius + 0.5, 0.0, 1.0)) * vec4(1.0, 1.0, 1.0, colour.a);
}
