//! What gas's brief cues look like: shots, spells, and damage numbers.

use gas_core::prelude::*;
use macroquad::prelude::*;

use super::paint::*;
use super::stage::Stage;
use crate::game::tag;

/// Draws a spark that is a share of the way through its life.
type Look = fn(&Spark, f32);

struct Spark {
    actor: ActorId,
    tag: Tag,
    look: Look,
    /// The cue's actor and its location, on the canvas.
    from: Vec2,
    to: Vec2,
    magnitude: f32,
    born: f32,
    life: f32,
}

impl Spark {
    fn age(&self) -> f32 {
        (clock() - self.born) / self.life
    }
}

#[derive(Default)]
pub(super) struct Sparks(Vec<Spark>);

impl Sparks {
    pub(super) fn hear(&mut self, stage: &Stage, event: &Event) {
        let Event::Cue {
            actor, phase, cue, ..
        } = event
        else {
            return;
        };
        match phase {
            CuePhase::Executed | CuePhase::OnActive => {}
            CuePhase::Removed => {
                return self
                    .0
                    .retain(|spark| (spark.actor, spark.tag) != (*actor, cue.tag()));
            }
            _ => return,
        }
        // A spell's cue has its delay as its level.
        let looks: [(Tag, Look, f32); 9] = [
            (tag::CUE_SHOT, shot, 0.16),
            (tag::CUE_DASH, dash, 0.3),
            (tag::CUE_FIREBALL, fireball, cue.level()),
            (tag::CUE_METEOR, meteor, cue.level()),
            (tag::CUE_EXPLOSION, explosion, 0.45),
            (tag::CUE_DEATH, death, 0.7),
            (
                tag::CUE_DAMAGE_PLAIN,
                |spark, age| number(spark, age, "", SMALL, INK),
                0.9,
            ),
            (
                tag::CUE_DAMAGE_CRIT,
                |spark, age| number(spark, age, "!", LARGE, AMBER),
                1.1,
            ),
            (
                tag::CUE_HEAL,
                |spark, age| number(spark, age, "+", LARGE, HEALTH),
                1.1,
            ),
        ];
        if let Some((tag, look, life)) = looks.into_iter().find(|(tag, ..)| *tag == cue.tag())
            && let Some(from) = stage.position(*actor).map(to_canvas)
        {
            let to = cue
                .location()
                .map_or(from, |[x, y, _]| to_canvas(vec2(x, y)));
            self.0.push(Spark {
                actor: *actor,
                tag,
                look,
                from,
                to,
                magnitude: cue.magnitude(),
                born: clock(),
                life,
            });
        }
    }

    /// Draws, under the actors, where meteors will land.
    pub(super) fn draw_marks(&mut self) {
        self.0.retain(|spark| spark.age() < 1.0);
        for spark in self.0.iter().filter(|spark| spark.tag == tag::CUE_METEOR) {
            let radius = spark.magnitude * METRE;
            disc(spark.to, radius, fade(HARM, 0.1));
            disc(spark.to, radius * spark.age().min(1.0), fade(HARM, 0.16));
            ring(spark.to, radius, 2.0, fade(HARM, 0.8));
        }
    }

    pub(super) fn draw(&self) {
        self.0
            .iter()
            .for_each(|spark| (spark.look)(spark, spark.age().min(1.0)));
    }
}

fn shot(spark: &Spark, age: f32) {
    let muzzle = spark.from + (spark.to - spark.from).clamp_length_max(32.0);
    line(
        muzzle.lerp(spark.to, age * 0.7),
        spark.to,
        2.0,
        fade(AMBER, 1.0 - age),
    );
    disc(muzzle, 7.0 * (1.0 - age), AMBER);
    disc(spark.to, 5.0 * (1.0 - age), INK);
}

fn dash(spark: &Spark, age: f32) {
    ring(spark.to, 20.0 + 16.0 * age, 3.0, fade(SHIELD, 0.7 - age));
}

/// A burning ball with a tail, a share of the way along a line.
fn comet(from: Vec2, to: Vec2, age: f32, radius: f32) {
    for n in (0..8u8).rev().map(f32::from) {
        disc(
            from.lerp(to, (age - 0.025 * n).max(0.0)),
            radius * (1.0 - 0.1 * n),
            fade(FIRE, 1.0 / (1.0 + n)),
        );
    }
    disc(from.lerp(to, age), radius * 0.6, AMBER);
}

fn fireball(spark: &Spark, age: f32) {
    comet(spark.from, spark.to, age, 11.0);
}

fn meteor(spark: &Spark, age: f32) {
    comet(
        spark.to + vec2(190.0, -380.0),
        spark.to,
        age * age,
        12.0 + 14.0 * age,
    );
}

fn explosion(spark: &Spark, age: f32) {
    let radius = spark.magnitude * METRE * (0.5 + 0.5 * age.sqrt());
    disc(spark.to, radius, fade(FIRE, 0.45 * (1.0 - age)));
    disc(spark.to, radius * 0.6 * (1.0 - age), fade(AMBER, 0.8 - age));
    ring(spark.to, radius, 3.0, fade(AMBER, 1.0 - age));
}

fn death(spark: &Spark, age: f32) {
    for n in (0..12u8).map(f32::from) {
        let out = Vec2::from_angle(n * 2.4) * (30.0 + 3.0 * n) * age.sqrt();
        disc(spark.to + out, 5.0 * (1.0 - age), HARM);
    }
}

fn number(spark: &Spark, age: f32, mark: &str, size: f32, colour: Color) {
    // The time of birth scatters numbers that would otherwise cover one another.
    let drift = vec2((spark.born * 97.0).sin() * 44.0, -50.0) * age.sqrt();
    let words = format!("{:.0}{mark}", spark.magnitude);
    centred(
        &words,
        spark.from + drift - vec2(0.0, 30.0),
        size,
        fade(colour, 3.0 * (1.0 - age)),
    );
}
