/** What a process needs in order to find the user's cache of models, or to download them into it. */
const NEEDED =
  /^(HOME|USERPROFILE|LOCALAPPDATA|XDG_CACHE_HOME|KRAWL_MODELS_DIR|HF_ENDPOINT|HF_HUB_OFFLINE|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY)$/i;

/** The `env` with which `startKrawl` or `startCommand` ranks with the real models. They are downloaded once. */
export function modelsEnvironment(): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => NEEDED.test(name));
  return { ...(Object.fromEntries(inherited) as Record<string, string>), KRAWL_RANKING: "models" };
}
