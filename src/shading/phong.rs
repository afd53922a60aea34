use crate::math::Rgb;

/// The classic model: each term is given by hand, and nothing keeps their sum below 1.
#[derive(Clone, Copy)]
pub struct Phong {
    pub ambient: Rgb,
    pub diffuse: Rgb,
    pub specular: Rgb,
    pub reflect: Rgb,
    pub refract: Rgb,
    pub shininess: f32,
    pub ior: f32,
    pub fresnel: bool,
}

impl Phong {
    /// The share of a light that shows, given the cosines from the normal to it and from its mirror image to the eye.
    #[inline]
    pub fn response(&self, facing: f32, mirrored: f32) -> Rgb {
        let diffuse = self.diffuse * facing;
        if mirrored <= 0.0 || self.specular == Rgb::ZERO {
            return diffuse;
        }
        diffuse + self.specular * mirrored.powf(self.shininess)
    }
}
