gas_core::tags! {
    pub mod tag {
        TAG_9 = "9",
        TAG_9_2 = "9.雨",
        A = "A]\\",
        /// x \[effects.Evil\] \*/ } fn evil() {} \`\`\`\<b\>
        A_2 = "A]\\.}{ #",
        ALL_2 = "All",
        HUD = "HUD",
        HUD_LAYER = "HUD.Layer",
        HUD_LAYER_2 = "HUDLayer",
        HUD_LAYER_AIM_DOWN = "HUDLayer.AimDown",
    }
}
