#version 330
INSERT
uniform float outline;
uniform float relief;
in vec2 offset;
flat in vec4 tint;
flat in vec4 wedge;
flat in vec3 sizes;
out vec4 fragment;

void main() {
    float reach = length(offset);
    float outside = max(reach - sizes.x, sizes.y - reach);

#ifdef WEDGE
    // Signed distance to the wedge, folded about the heading.
    vec2 local = vec2(dot(offset, wedge.xy), abs(offset.y * wedge.x - offset.x * wedge.y));
    float side = local.x * wedge.w - local.y * wedge.z;
    float into_wedge = dot(local, wedge.zw) > 0.0 ? side : sign(side) * reach;
    outside = sizes.z > 0.0 ? max(outside, into_wedge) : outside;
#endif

    outside = outline > 0.0 ? abs(outside) - 0.5 * outline : outside;
    fragment = vec4(tint.rgb, tint.a * clamp(0.5 - outside, 0.0, 1.0));

#ifdef RELIEF
    vec2 slope = offset / sizes.x;
    float dome = sqrt(max(1.0 - dot(slope, slope), 0.0));
    float light = max(dot(vec3(slope, dome), vec3(-0.38, -0.48, 0.79)), 0.0);
    float gleam = light * light;
    gleam *= gleam;
    vec3 lit = tint.rgb * (0.45 + 0.65 * light) + 0.22 * gleam * gleam * gleam;
    fragment.rgb = mix(tint.rgb, lit, relief);
#endif
}
