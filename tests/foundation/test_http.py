def test_health(site):
    client = site.client()
    assert [client.get(path).json() for path in ("/healthz", "/readyz")] == [{"status": "ok"}] * 2


def test_errors_are_json_in_the_callers_language(site):
    answer = site.client(**{"Accept-Language": "zh-CN"}).get("/api/nothing")
    body = answer.json()
    assert (body["success"], body["statusCode"], body["method"], body["path"]) == (
        False,
        404,
        "GET",
        "/api/nothing",
    )
    assert body["error"] == {"code": "NOT_FOUND", "message": "该内容不存在，或您无权查看。", "details": {}}
    assert body["requestId"] == answer.headers["X-Request-Id"]


def test_a_wrong_method_is_told_the_right_ones(site):
    answer = site.client().post("/healthz")
    assert (answer.status_code, answer.json()["error"]["code"]) == (405, "METHOD_NOT_ALLOWED")
    assert "GET" in answer.headers["Allow"]
