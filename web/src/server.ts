// Talking to scenec.

async function answered(name: string, request?: RequestInit): Promise<Response> {
  const response = await fetch(name, request).catch(() => {
    throw new Error("scenec has stopped. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error((await response.text()) || `scenec has no ${name}`);
  return response;
}

export async function get<Answer>(name: string): Promise<Answer> {
  return (await answered(name)).json();
}

export function post(name: string, body: unknown): Promise<Response> {
  return answered(name, { method: "POST", body: JSON.stringify(body) });
}

export async function ask<Answer>(name: string, body: unknown = null): Promise<Answer> {
  return (await post(name, body)).json();
}
